/** A hosted or served model. It can only write replies: it scores nothing, and its decoder cannot be constrained. */
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf, Refusal, TooLong } from '../../core/errors.ts';
import type { ModelInfo, Token } from '../../core/events.ts';
import type { Message, Prompt } from '../../core/message.ts';
import type { GenerateOptions, Model } from '../model.ts';
import type { Ask, Backend, Completion, Optional } from './backend.ts';
import { type Meter, NoReply } from './meter.ts';

export interface RemoteSettings {
  meter: Meter;
  concurrency: number;
  timeoutSeconds: number;
  retries: number;
  /** In place of the experiment's own limit on a reply. */
  maxTokens?: number;
  /** Kept out of every message. */
  key?: string;
}

/** Reasoning counts toward the limit on tokens. A model that cannot stop reasoning is given this many. */
const ROOM_TO_REASON = 4096;
/** A server that asks for a longer wait is taken to be closed for now. */
const LONGEST_WAIT_MS = 120_000;

/** How OpenAI, Anthropic, llama.cpp, vLLM and SGLang say that a request does not fit the window. */
const TOO_LONG = /context[ _](length|size|window|limit)|(prompt|input) is too long|maximum (model|allowed) length/i;

interface HttpFailure {
  status?: number;
  headers?: Headers;
}

function waitAsked({ headers }: HttpFailure): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    after ? 1000 * Number(after) : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

/** Some servers send null or 0 for what they do not count. No request is empty, and only an empty reply is. */
function withTrustedCounts(completion: Completion): Completion {
  const { text, inputTokens, outputTokens, servedBy } = completion;
  const counted = (tokens: unknown, least: number): number | undefined =>
    typeof tokens === 'number' && tokens >= least ? tokens : undefined;
  return {
    ...completion,
    inputTokens: counted(inputTokens, 1),
    outputTokens: counted(outputTokens, text ? 1 : 0),
    servedBy: (typeof servedBy === 'string' && servedBy) || undefined,
  };
}

export class RemoteModel implements Model {
  readonly constrains = false;
  readonly concurrency: number;
  private readonly refused: Set<Optional>;
  /** It refused to turn its reasoning off, and was then seen to spend a whole reply's tokens on it. */
  private alwaysReasons = false;
  /** One request's Retry-After holds back the others too. */
  private quietUntil = 0;

  constructor(
    readonly info: ModelInfo,
    private readonly backend: Backend,
    private readonly settings: RemoteSettings,
  ) {
    this.concurrency = settings.concurrency;
    this.refused = new Set(backend.lacks);
  }

  show(prompt: Prompt): string {
    return this.messagesOf(prompt)
      .map(({ role, content }) => `[${role}]\n${content}\n`)
      .join('');
  }

  async *generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token, string> {
    const { temperature, finish, onCall } = options;
    const [{ text, tokens = [], cut, ...usage }, { refused }, hadRoom] = await this.reply(
      this.messagesOf(prompt),
      options,
    );
    onCall?.({
      ...usage,
      temperature: refused.has('temperature') ? 'server default' : temperature,
      reasoning: refused.has('reasoning') || hadRoom ? 'server default' : 'off',
    });
    let written = '';
    for (const token of tokens.length > 0 || !text ? tokens : [{ text, alternatives: [] }]) {
      if (finish?.(written) !== undefined) break;
      written += token.text;
      yield token;
    }
    return finish?.(text) ?? text;
  }

  close(): void {}

  private messagesOf(prompt: Prompt): Message[] {
    if ('prompt' in prompt || prompt.prefill) {
      throw new InputError(
        `${this.info.model} takes whole chat messages only. The completion and ragen formats need a local model.`,
      );
    }
    // The APIs refuse a message with no text.
    return prompt.messages.map((message) => (message.content.trim() ? message : { ...message, content: '(empty)' }));
  }

  private async reply(
    messages: Message[],
    { maxTokens, temperature, signal }: GenerateOptions,
  ): Promise<[Completion, Omit<Ask, 'signal'>, hadRoom: boolean]> {
    // Room that one reply needed is not handed on to the next, which would then depend on what was asked before it.
    let room = this.alwaysReasons ? ROOM_TO_REASON : 0;
    for (let failures = 0; ; ) {
      if (temperature > 0 && this.refused.has('temperature'))
        throw new InputError(`${this.info.model} takes no temperature.`);
      const limit = this.settings.maxTokens ?? Math.max(maxTokens, room);
      const refused = new Set(this.refused);
      const ask = { messages, maxTokens: limit, temperature, refused };
      const outcome = await this.request(ask, signal);
      if (outcome instanceof Error) {
        if (this.learnFrom(outcome, refused)) continue;
        this.backOff(outcome, failures++);
      } else if (!outcome.cut || outcome.text.trim()) return [outcome, ask, room > 0];
      else if (this.settings.maxTokens === undefined && limit < ROOM_TO_REASON) {
        room = ROOM_TO_REASON;
        this.alwaysReasons = refused.has('reasoning');
      } else throw new NoReply(`${this.info.model} spent ${limit} tokens and wrote no reply. Raise --max-tokens.`);
    }
  }

  /** What goes wrong with the request is returned. Only a cap or the caller's own abort is thrown. */
  private async request(ask: Omit<Ask, 'signal'>, caller?: AbortSignal): Promise<Completion | Error> {
    const { meter, timeoutSeconds } = this.settings;
    while (Date.now() < this.quietUntil) await setTimeout(this.quietUntil - Date.now(), undefined, { signal: caller });
    meter.admit();
    const timeout = AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
    try {
      const signal = caller ? AbortSignal.any([caller, timeout]) : timeout;
      const completion = withTrustedCounts(await this.backend.complete({ ...ask, signal }));
      meter.count(completion);
      return completion;
    } catch (error) {
      caller?.throwIfAborted();
      return timeout.aborted ? new Error(`no answer in ${timeoutSeconds} s`) : (error as Error);
    }
  }

  /** Whether the server refused a parameter that can be left out from now on. */
  private learnFrom(error: Error & HttpFailure, leftOut: Ask['refused']): boolean {
    // An error about the length may name the limit on tokens too, which must not be taken for its cause.
    if (![400, 403, 422].includes(error.status ?? 0) || TOO_LONG.test(error.message)) return false;
    const named = (Object.entries(this.backend.parameters) as [Optional, RegExp][]).find(
      ([name, words]) => !leftOut.has(name) && words.test(error.message),
    );
    if (named) this.refused.add(named[0]);
    return named !== undefined;
  }

  /** Sets the time of the next try, or throws where there is to be none. */
  private backOff(error: Error & HttpFailure, failures: number): void {
    const { key, retries } = this.settings;
    const { status } = error;
    // A refusal of a key may quote part of it, so its text is never repeated.
    if (status === 401)
      throw new InputError(`The server refused the key for ${this.info.model} (401). Check it in the environment.`);
    const said = (key ? messageOf(error).replaceAll(key, '[key]') : messageOf(error)).slice(0, 300);
    if (status && status < 500 && ![408, 409, 429].includes(status)) {
      const message = `The server refused a request for ${this.info.model}: ${said}`;
      if (status === 413 || TOO_LONG.test(said)) throw new TooLong(message);
      // The others, such as 404, are about the model or the account, and would meet every request.
      throw [400, 403, 422].includes(status) ? new Refusal(message) : new InputError(message);
    }
    const wait = waitAsked(error) ?? 500 * 2 ** failures;
    if (failures >= retries || wait > LONGEST_WAIT_MS)
      throw new NoReply(`No reply from ${this.info.model} after ${failures + 1} tries: ${said}`);
    this.quietUntil = Math.max(this.quietUntil, Date.now() + wait);
  }
}
