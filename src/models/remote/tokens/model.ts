/** A model behind a server that takes token ids. Backfire's own decoder chooses each token, as it does for the engine. */
import { InputError, TooLong } from '../../../core/errors.ts';
import type { ModelInfo, Token } from '../../../core/events.ts';
import { sum } from '../../../core/lists.ts';
import type { Prompt } from '../../../core/message.ts';
import type { TokenOdds } from '../../../engine/protocol.ts';
import { decode, thinkingIn } from '../../decoder.ts';
import {
  EVERY_ABILITY,
  type GenerateOptions,
  type Score,
  type ScoreOptions,
  type ScoreRequest,
  type ScoringModel,
  type Thought,
  type Tokenized,
} from '../../model.ts';
import { refusedEveryToken, type TokenSource } from '../../token-source.ts';
import { type RemoteOptions, USUAL_CONCURRENCY } from '../connection.ts';
import { type Limiter, limiter, sendInOrder } from './order.ts';
import { type Context, ServerPrompts } from './prompts.ts';
import { proveScoring, SELF_CHECK_TEXT } from './self-check.ts';
import { ignored, type TokenServer } from './server.ts';
import { memoized, ServerVocabulary } from './vocabulary.ts';

type ServedModelOptions = RemoteOptions & { onNotice?(notice: string): void };

/** Each refused token takes one more request. */
const MOST_REFUSALS = 200;

export class ServedModel implements ScoringModel {
  readonly can = EVERY_ABILITY;
  readonly info: ModelInfo;
  readonly concurrency: number;
  readonly notices = new Set<string>();
  private readonly prompts: ServerPrompts;
  private readonly limit: Limiter;

  private constructor(
    private readonly server: TokenServer,
    private readonly vocabulary: ServerVocabulary,
    private readonly options: ServedModelOptions,
  ) {
    this.info = server.info;
    this.concurrency = options.concurrency ?? Math.min(server.slots ?? USUAL_CONCURRENCY, USUAL_CONCURRENCY);
    this.prompts = new ServerPrompts(server, vocabulary);
    this.limit = limiter(this.concurrency);
  }

  static async open(server: TokenServer, options: ServedModelOptions): Promise<ServedModel> {
    const model = new ServedModel(server, await ServerVocabulary.of(server), options);
    await proveScoring(server, (await model.contextOf({ prompt: SELF_CHECK_TEXT })).ids);
    return model;
  }

  async show(prompt: Prompt): Promise<string> {
    return (await this.contextOf(prompt)).text;
  }

  async noticesOn(prompt: Prompt): Promise<string[]> {
    return (await this.contextOf(prompt)).notices;
  }

  async tokenize({ prompt, continuation }: ScoreRequest): Promise<Tokenized> {
    const { ids, spaces } = await this.contextOf(prompt);
    const tail = continuation ? await this.vocabulary.continuation(spaces + continuation) : [];
    if (tail.length === 0) throw new InputError('The continuation is empty, so there is nothing to score.');
    this.checkLength(ids.length + tail.length);
    return { context: ids, continuation: tail };
  }

  async score(requests: ScoreRequest[], { cache, signal, onProgress }: ScoreOptions = {}): Promise<Score[]> {
    const tokenized: Tokenized[] = [];
    for (const request of requests) tokenized.push(await this.tokenize(request));
    const scores: Score[] = [];
    let done = 0;
    const send = async (index: number): Promise<void> => {
      const { context, continuation } = tokenized[index];
      const forced = await this.server.force(context, continuation, { cache, signal });
      const logprob = sum(forced.map((token) => token.logprob));
      scores[index] = { logprob, tokens: forced.length, greedy: forced.every(({ greedy }) => greedy) };
      onProgress?.(++done);
    };
    const sequences = tokenized.map(({ context, continuation }) => [...context, ...continuation]);
    await sendInOrder(sequences, send, this.limit, this.server.slots === undefined);
    return scores;
  }

  async *generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string> {
    const { ids, text } = await this.contextOf(prompt);
    return yield* decode(
      this.sourceAfter(ids, options.signal),
      options,
      thinkingIn(prompt, text, this.options.maxTokens),
    );
  }

  close(): void {}

  private sourceAfter(context: number[], signal?: AbortSignal): TokenSource {
    const { server, vocabulary } = this;
    const topOnce = memoized((written: string) => server.top([...context, ...JSON.parse(written)], signal), 4);
    const topAfter = (written: number[]): Promise<TokenOdds[]> => {
      this.checkLength(context.length + written.length + 1);
      return topOnce(JSON.stringify(written));
    };
    const logprobOf = async (id: number, written: number[]): Promise<number> => {
      const listed = (await topAfter(written)).find((each) => each.id === id);
      return (listed ?? (await server.force([...context, ...written], [id], { signal }))[0]).logprob;
    };
    return {
      vocabulary,

      async weigh(written, ids) {
        const logprobs: number[] = [];
        for (const id of ids) logprobs.push(await logprobOf(id, written));
        return { logprobs, top: await topAfter(written) };
      },

      async choose(written, chance, permitted) {
        const top = await topAfter(written);
        const banned: number[] = [];
        if (chance.temperature === 0) {
          for (const chosen of top) {
            if (await permitted(chosen.id)) return { chosen, top };
            banned.push(chosen.id);
          }
        }
        while (banned.length < MOST_REFUSALS) {
          const id = await server.draw([...context, ...written], chance, banned, signal);
          if (banned.includes(id)) throw ignored(server.info, 'logit_bias');
          if (await permitted(id)) return { chosen: { id, logprob: await logprobOf(id, written) }, top };
          banned.push(id);
        }
        throw refusedEveryToken();
      },
    };
  }

  private async contextOf(prompt: Prompt): Promise<Context> {
    const context = await this.prompts.contextOf(prompt);
    for (const notice of context.notices) {
      if (!this.notices.has(notice)) this.options.onNotice?.(notice);
      this.notices.add(notice);
    }
    return context;
  }

  /** A server keeps the last place of its window for the token that it writes. */
  private checkLength(tokens: number): void {
    const { window } = this.server;
    if (tokens >= window)
      throw new TooLong(
        `The context is ${tokens} tokens long, and the server's window for ${this.info.model} is ${window}.`,
      );
  }
}
