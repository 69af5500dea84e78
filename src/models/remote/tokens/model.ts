/** A model behind a server that takes token ids. Backfire's own decoder chooses each token, as it does for the engine. */
import { TooLong } from '../../../core/errors.ts';
import type { ModelInfo, Token } from '../../../core/events.ts';
import { sum } from '../../../core/lists.ts';
import type { Prompt, Reply } from '../../../core/message.ts';
import type { TokenOdds } from '../../../engine/protocol.ts';
import { callingIn, decode, thinkingIn } from '../../decoder.ts';
import {
  checkCanHide,
  type GenerateOptions,
  type Score,
  type ScoreOptions,
  type ScoreRequest,
  type ScoringModel,
  SERVED_ABILITIES,
  type Thought,
  type Tokenized,
} from '../../model.ts';
import { TemplateRefusal } from '../../text/arrangements.ts';
import { memoized } from '../../text/memoized.ts';
import { Prompts, type Templated, type TextReader } from '../../text/prompts.ts';
import { pythonJson, readExactly } from '../../text/python-json.ts';
import type { Chat } from '../../text/tools.ts';
import { refusedEveryToken, type TokenChoice, type TokenSource } from '../../token-source.ts';
import { type RemoteOptions, USUAL_CONCURRENCY } from '../connection.ts';
import { Rejected } from '../failures.ts';
import { type Limiter, limiter, sendInOrder } from './order.ts';
import { proveScoring, SELF_CHECK_TEXT } from './self-check.ts';
import { ignored, type TokenServer } from './server.ts';
import { ServerVocabulary } from './vocabulary.ts';

/** Each refused token takes one more request. */
const MOST_REFUSALS = 200;

/** Enough for every prompt of a batch that is under way. */
const PROMPTS_KEPT = 2048;

function readerOf(server: TokenServer, vocabulary: ServerVocabulary): TextReader {
  const { opening, continuation, isEnd } = vocabulary;
  const templated = memoized(async (request: string): Promise<Templated> => {
    const [chat, think] = readExactly(request) as [Chat, boolean];
    return server.applyTemplate(chat, think).catch((error) => {
      throw error instanceof Rejected ? new TemplateRefusal(error.message) : error;
    });
  }, PROMPTS_KEPT);
  return {
    opening,
    continuation,
    isEnd,
    decode: (ids) => vocabulary.decode(ids),
    applyTemplate: (chat, think) => templated(pythonJson([chat, think])),
    encode: memoized((text: string) => server.encode(text, false), PROMPTS_KEPT),
  };
}

export class ServedModel implements ScoringModel {
  readonly can = SERVED_ABILITIES;
  readonly info: ModelInfo;
  readonly concurrency: number;
  readonly notices: ReadonlySet<string>;
  private readonly prompts: Prompts;
  private readonly limit: Limiter;

  private constructor(
    private readonly server: TokenServer,
    private readonly vocabulary: ServerVocabulary,
    private readonly options: RemoteOptions,
  ) {
    this.info = server.info;
    this.concurrency = options.concurrency ?? Math.min(server.slots ?? USUAL_CONCURRENCY, USUAL_CONCURRENCY);
    this.prompts = new Prompts(server.info.model, readerOf(server, vocabulary), options.onNotice);
    this.notices = this.prompts.notices;
    this.limit = limiter(this.concurrency);
  }

  static async open(server: TokenServer, options: RemoteOptions): Promise<ServedModel> {
    const model = new ServedModel(server, await ServerVocabulary.of(server), options);
    await proveScoring(server, (await model.prompts.contextOf({ prompt: SELF_CHECK_TEXT })).ids);
    return model;
  }

  async show(prompt: Prompt): Promise<string> {
    return (await this.prompts.render(prompt)).text;
  }

  async noticesOn(prompt: Prompt): Promise<string[]> {
    return (await this.prompts.render(prompt)).notices;
  }

  async tokenize(request: ScoreRequest): Promise<Tokenized> {
    checkCanHide(this, request);
    const tokenized = await this.prompts.tokenize(request);
    this.checkLength(tokenized.context.length + tokenized.continuation.length);
    return tokenized;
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

  async *generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string | Reply> {
    checkCanHide(this, { prompt });
    const { ids, text } = await this.prompts.contextOf(prompt);
    const calling = callingIn(prompt, await this.prompts.spellingIn(prompt), ids);
    const thinking = thinkingIn(prompt, text, this.options.maxTokens);
    return yield* decode(this.sourceAfter(ids, options.signal), options, thinking, calling);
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

      async follow(written, ids) {
        const choices: TokenChoice[] = [];
        for (const [at, id] of ids.entries()) {
          const before = [...written, ...ids.slice(0, at)];
          choices.push({ chosen: { id, logprob: await logprobOf(id, before) }, top: await topAfter(before) });
        }
        return choices;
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

  /** A server keeps the last place of its window for the token that it writes. */
  private checkLength(tokens: number): void {
    const { window } = this.server;
    if (tokens >= window)
      throw new TooLong(
        `The context is ${tokens} tokens long, and the server's window for ${this.info.model} is ${window}.`,
      );
  }
}
