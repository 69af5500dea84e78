/** A checkpoint run on this machine: text on this side, token ids on the engine's. */
import { InputError, TooLong } from '../core/errors.ts';
import type { ModelInfo, Token } from '../core/events.ts';
import { range, sum } from '../core/lists.ts';
import type { Hide, Prompt, Reply } from '../core/message.ts';
import type { Engine } from '../engine/client.ts';
import type { Architecture } from '../engine/families/architecture.ts';
import { isLongSequence } from '../engine/inputs.ts';
import type { Distribution, EngineUsage, HiddenTokens, Request } from '../engine/protocol.ts';
import { batcher } from './batcher.ts';
import { callingIn, decode, thinkingIn } from './decoder.ts';
import { draftAfter } from './drafts.ts';
import {
  type Abilities,
  EVERY_ABILITY,
  type GenerateOptions,
  hidesOf,
  requireAbility,
  type Score,
  type ScoreOptions,
  type ScoreRequest,
  type ScoringModel,
  type Thought,
  type Tokenized,
} from './model.ts';
import { Prompts } from './text/prompts.ts';
import { readerOf } from './text/reader.ts';
import type { ChatTemplate } from './text/template.ts';
import type { ModelTokenizer } from './text/tokenizer.ts';
import { type NextDistribution, sourceOfDistributions } from './token-source.ts';

/** Asks for each token of the continuation, after the one before it. */
export function scoringRequest({ context, continuation, hidden }: Tokenized): Request {
  return {
    ids: Int32Array.from([...context, ...continuation.slice(0, -1)]),
    wants: continuation.map((id, step) => ({ at: context.length - 1 + step, ids: [id] })),
    hidden,
  };
}

export class LocalModel implements ScoringModel {
  readonly can: Abilities;
  readonly notices: ReadonlySet<string>;
  private readonly standingNotices: string[] = [];
  private readonly run: ReturnType<typeof batcher>;
  private readonly prompts: Prompts;

  constructor(
    readonly info: ModelInfo,
    readonly architecture: Architecture,
    private readonly tokenizer: ModelTokenizer,
    private readonly engine: Engine,
    private readonly options: { onNotice?(notice: string): void; maxTokens?: number },
  ) {
    // A layer without attention would pass on what was hidden.
    this.can = { ...EVERY_ABILITY, hide: !architecture.mixer };
    this.run = batcher(engine);
    const reader = readerOf(
      tokenizer,
      () => this.template(),
      (text) => this.ifNotFarTooLong(text),
    );
    this.prompts = new Prompts(info.model, reader, options.onNotice);
    this.notices = this.prompts.notices;
  }

  check(prompt: Prompt): void {
    if ('messages' in prompt) this.template();
  }

  async show(prompt: Prompt): Promise<string> {
    return (await this.prompts.render(prompt)).text;
  }

  async noticesOn(prompt: Prompt): Promise<string[]> {
    return [...this.standingNotices, ...(await this.prompts.render(prompt)).notices];
  }

  /** One that holds whatever the prompt. */
  addNotice(notice: string): void {
    this.standingNotices.push(notice);
    this.prompts.tell(notice);
  }

  async tokenize(request: ScoreRequest): Promise<Tokenized> {
    const tokenized = await this.prompts.tokenize(request);
    this.checkIds([...tokenized.context, ...tokenized.continuation]);
    return { ...tokenized, hidden: await this.hiddenIn(request.prompt, hidesOf(request), tokenized.context) };
  }

  async score(requests: ScoreRequest[], { cache = true, signal, onProgress }: ScoreOptions = {}): Promise<Score[]> {
    const tails: number[][] = [];
    const sequences: Request[] = [];
    for (const request of requests) {
      const tokenized = await this.tokenize(request);
      tails.push(tokenized.continuation);
      sequences.push(scoringRequest(tokenized));
    }
    const answers = await (cache && !onProgress
      ? this.run(sequences, signal)
      : this.engine.run(sequences, { plain: !cache, signal, onProgress: ({ done }) => onProgress?.(done) }));
    return answers.map((rows, index) => ({
      logprob: sum(rows.map(({ logprobs }) => logprobs[0])),
      tokens: rows.length,
      greedy: rows.every(({ top }, step) => top[0].id === tails[index][step]),
    }));
  }

  async *generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string | Reply> {
    const { ids: context, text } = await this.prompts.contextOf(prompt);
    const calling = callingIn(prompt, await this.prompts.spellingIn(prompt), context);
    const hidden = await this.hiddenIn(prompt, hidesOf({ prompt }), context);
    const greedy = options.temperature === 0;
    const guesses = (greedy ? (options.guesses ?? []) : []).map((guess) => this.tokenizer.continuation(guess));
    const tailsAfter = (written: number[]): number[][] => {
      if (greedy && calling) return [draftAfter([...context, ...written])];
      return written.length === 0 ? guesses : [];
    };
    const source = sourceOfDistributions(this.tokenizer, this.rowsAfter(context, hidden, tailsAfter, options.signal));
    return yield* decode(source, options, thinkingIn(prompt, text, this.options.maxTokens), calling);
  }

  usage(): Promise<EngineUsage> {
    return this.engine.usage();
  }

  close(): void {
    this.engine.close();
  }

  /** The rows along each likely tail are computed in the same pass, so a reply that follows one needs no more passes. */
  private rowsAfter(
    context: number[],
    hidden: HiddenTokens[] | undefined,
    tailsAfter: (written: number[]) => number[][],
    signal?: AbortSignal,
  ): NextDistribution {
    const { architecture } = this;
    const known = new Map<string, Distribution>();
    return async (written, want) => {
      const ids = [...context, ...written];
      this.checkIds(ids);
      const row = want.ids || want.full ? undefined : known.get(`${written}`);
      if (row) return row;
      // Some models compute every position differently once the sequence is long.
      const fits = ({ length }: number[]): boolean =>
        ids.length + length <= architecture.window &&
        isLongSequence(architecture, ids.length + length) === isLongSequence(architecture, ids.length);
      const tails = want.ids && written.length > 0 ? [] : tailsAfter(written).filter(fits);
      const ahead = tails.map(
        (tail): Request => ({
          ids: Int32Array.from([...ids, ...tail]),
          wants: range(tail.length).map((step) => ({ at: ids.length + step })),
          hidden,
        }),
      );
      const request = { ids: Int32Array.from(ids), wants: [{ at: ids.length - 1, ...want }], hidden };
      const [[asked], ...along] = await this.run([request, ...ahead], signal);
      for (const [index, tail] of tails.entries()) {
        for (const [step, each] of along[index].entries())
          known.set(`${[...written, ...tail.slice(0, step + 1)]}`, each);
      }
      return asked;
    };
  }

  private async hiddenIn(prompt: Prompt, hides: Hide[], context: number[]): Promise<Tokenized['hidden']> {
    if (hides.length === 0) return undefined;
    requireAbility('hide', this.info.model, this.can, 'A request with "hide"');
    const { layers, heads: count } = this.architecture;
    const isAmong = (index: number, all: number): boolean => Number.isInteger(index) && index >= 0 && index < all;
    const hidden: Tokenized['hidden'] = [];
    for (const hide of hides) {
      const { heads, replyOnly } = hide;
      const unknown = heads?.find(([layer, head]) => !isAmong(layer, layers) || !isAmong(head, count));
      if (unknown)
        throw new InputError(
          `${this.info.model} has no head [${unknown.join(', ')}]. Its layers count from 0 to ${layers - 1}, and its heads from 0 to ${count - 1}.`,
        );
      for (const place of await this.prompts.placesOf(prompt, hide))
        hidden.push({ ...place, since: Math.max(place.to, replyOnly ? context.length - 1 : 0), heads });
    }
    return hidden;
  }

  private template(): ChatTemplate {
    if (this.tokenizer.template) return this.tokenizer.template;
    throw new InputError(
      `${this.info.model} has no chat template. Use --format completion, or an instruction-tuned model.`,
    );
  }

  private tooLong(tokens: number | string): TooLong {
    const { window } = this.architecture;
    return new TooLong(`The context is ${tokens} tokens long, and the window of ${this.info.model} is ${window}.`);
  }

  private ifNotFarTooLong(text: string): string {
    const { window } = this.architecture;
    if (this.tokenizer.isFarLongerThan(window, text)) throw this.tooLong(`far over ${window}`);
    return text;
  }

  private checkIds(ids: number[]): void {
    const { window, vocabulary } = this.architecture;
    if (ids.length > window) throw this.tooLong(ids.length);
    if (!ids.every((id) => id < vocabulary)) {
      throw new InputError(
        `The tokenizer of ${this.info.model} gives ids outside the model's vocabulary of ${vocabulary}.`,
      );
    }
  }
}
