/** A checkpoint run on this machine: text on this side, token ids on the engine's. */
import { InputError, TooLong } from '../core/errors.ts';
import type { ModelInfo, Token } from '../core/events.ts';
import { range, sum } from '../core/lists.ts';
import type { Prompt } from '../core/message.ts';
import type { Engine } from '../engine/client.ts';
import type { Architecture } from '../engine/families/architecture.ts';
import type { EngineUsage, Request } from '../engine/protocol.ts';
import { batcher } from './batcher.ts';
import { decode, thinkingIn } from './decoder.ts';
import {
  EVERY_ABILITY,
  type GenerateOptions,
  type Score,
  type ScoreOptions,
  type ScoreRequest,
  type ScoringModel,
  type Thought,
  type Tokenized,
} from './model.ts';
import type { Rendered } from './text/arrangements.ts';
import type { ModelTokenizer } from './text/tokenizer.ts';
import { type NextDistribution, sourceOfDistributions } from './token-source.ts';

export class LocalModel implements ScoringModel {
  readonly can = EVERY_ABILITY;
  readonly notices = new Set<string>();
  private readonly standingNotices: string[] = [];
  private readonly run: ReturnType<typeof batcher>;
  /** The moves of a position are scored after one prompt value, which is then rendered and tokenized once. */
  private readonly renderings = new WeakMap<Prompt, Rendered>();
  private readonly contexts = new WeakMap<Prompt, ReturnType<ModelTokenizer['context']>>();

  constructor(
    readonly info: ModelInfo,
    readonly architecture: Architecture,
    private readonly tokenizer: ModelTokenizer,
    private readonly engine: Engine,
    private readonly options: { onNotice?(notice: string): void; maxTokens?: number },
  ) {
    this.run = batcher(engine);
  }

  check(prompt: Prompt): void {
    this.render(prompt);
  }

  show(prompt: Prompt): string {
    return this.render(prompt).text;
  }

  noticesOn(prompt: Prompt): string[] {
    return [...this.standingNotices, ...this.render(prompt).notices];
  }

  /** One that holds whatever the prompt. */
  addNotice(notice: string): void {
    this.standingNotices.push(notice);
    this.tell(notice);
  }

  tokenize({ prompt, continuation }: ScoreRequest): Tokenized {
    const { ids, spaces } = this.context(prompt);
    this.checkLength(continuation);
    const tail = continuation ? this.tokenizer.continuation(spaces + continuation) : [];
    if (tail.length === 0) throw new InputError('The continuation is empty, so there is nothing to score.');
    this.checkIds([...ids, ...tail]);
    return { context: ids, continuation: tail };
  }

  async score(requests: ScoreRequest[], { cache = true, signal, onProgress }: ScoreOptions = {}): Promise<Score[]> {
    const tails: number[][] = [];
    const sequences = requests.map((request): Request => {
      const { context, continuation } = this.tokenize(request);
      tails.push(continuation);
      return {
        ids: Int32Array.from([...context, ...continuation.slice(0, -1)]),
        wants: continuation.map((id, step) => ({ at: context.length - 1 + step, ids: [id] })),
      };
    });
    const answers = await (cache && !onProgress
      ? this.run(sequences, signal)
      : this.engine.run(sequences, { plain: !cache, signal, onProgress: ({ done }) => onProgress?.(done) }));
    return answers.map((rows, index) => ({
      logprob: sum(rows.map(({ logprobs }) => logprobs[0])),
      tokens: rows.length,
      greedy: rows.every(({ top }, step) => top[0].id === tails[index][step]),
    }));
  }

  generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string> {
    const { ids: context } = this.context(prompt);
    // With a want at every position of a guess, a reply that follows it needs no more passes.
    const guesses = (options.temperature === 0 ? (options.guesses ?? []) : [])
      .map((guess) => this.tokenizer.continuation(guess))
      .filter((tail) => context.length + tail.length <= this.architecture.window)
      .map(
        (tail): Request => ({
          ids: Int32Array.from([...context, ...tail]),
          wants: range(tail.length + 1).map((step) => ({ at: context.length - 1 + step })),
        }),
      );
    const nextRow: NextDistribution = async (written, want) => {
      const ids = [...context, ...written];
      this.checkIds(ids);
      const request = { ids: Int32Array.from(ids), wants: [{ at: ids.length - 1, ...want }] };
      const [[row]] = await this.run([request, ...(written.length === 0 ? guesses : [])], options.signal);
      return row;
    };
    return decode(
      sourceOfDistributions(this.tokenizer, nextRow),
      options,
      thinkingIn(prompt, this.show(prompt), this.options.maxTokens),
    );
  }

  usage(): Promise<EngineUsage> {
    return this.engine.usage();
  }

  close(): void {
    this.engine.close();
  }

  private render(prompt: Prompt): Rendered {
    const rendered = this.renderings.get(prompt) ?? this.tokenizer.render(prompt);
    this.renderings.set(prompt, rendered);
    for (const notice of rendered.notices) this.tell(notice);
    return rendered;
  }

  private tell(notice: string): void {
    if (!this.notices.has(notice)) this.options.onNotice?.(notice);
    this.notices.add(notice);
  }

  private context(prompt: Prompt): ReturnType<ModelTokenizer['context']> {
    let context = this.contexts.get(prompt);
    if (!context) {
      const { text } = this.render(prompt);
      this.checkLength(text);
      context = this.tokenizer.context(text, 'prompt' in prompt);
      this.contexts.set(prompt, context);
    }
    return context;
  }

  private tooLong(tokens: number | string): TooLong {
    const { window } = this.architecture;
    return new TooLong(`The context is ${tokens} tokens long, and the window of ${this.info.model} is ${window}.`);
  }

  private checkLength(text: string): void {
    const { window } = this.architecture;
    if (this.tokenizer.isFarLongerThan(window, text)) throw this.tooLong(`far over ${window}`);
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
