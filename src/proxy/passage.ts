/** One request's way to the upstream, and its reply's way back. */
import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Harness } from '../../harnesses/harness.ts';
import type { Exchange, Note, Try } from '../agents/exchange.ts';
import { asText, type JsonObject, objectOrEmpty } from '../agents/json.ts';
import { messageOf, RunError } from '../core/errors.ts';
import { MB, sizeLimits } from '../core/limits.ts';
import { type Api, apiAt } from './apis.ts';
import { addUsage, objectIn, readReply, textOfBody, unpackerFor, withUsageAdded } from './bodies.ts';
import { HarnessedRequest, type HarnessOptions } from './harnessed.ts';
import { hasEnded } from './streams.ts';
import { endToEnd, type Upstream } from './upstream.ts';

export interface PassageOptions extends HarnessOptions {
  upstream: Upstream;
  harness?: Harness;
}

/** How often a ban asks again. */
const MOST_RETRIES = 2;
/** With these a server refuses what a request says, and not who sent it or when. */
const REFUSALS = [400, 404, 422];

type Answer = Dispatcher.ResponseData & { tried: Try };

/** An answer that has been read to its end, and that the agent has not seen. */
interface Held {
  answer: Answer;
  bytes: Buffer;
  /** Why it broke off, if it did. */
  broke?: unknown;
}

const wordsOf = ({ error, message, detail }: JsonObject = {}): string =>
  asText(objectOrEmpty(error).message ?? error ?? message ?? detail ?? 'no reason given').slice(0, 500);

const isReply = ({ status = 0, response }: Try): boolean => status < 300 && response !== undefined && !response.error;

export class Passage {
  readonly exchange: Exchange;
  private api?: Api;
  private readonly hangUp = new AbortController();

  constructor(
    private readonly request: IncomingMessage,
    private readonly bytes: Buffer,
    private readonly response: ServerResponse,
    private readonly options: PassageOptions,
  ) {
    const { method = '', url = '' } = request;
    const time = new Date().toISOString();
    this.exchange = { time, method, path: url.split('?')[0], harness: options.harness?.name, upstream: [], notes: [] };
    response.on('close', () => this.hangUp.abort());
  }

  /** It gives the reply's last bytes for the caller to send, since an agent that has them may hang up at once. */
  async run(): Promise<Buffer | undefined> {
    const { exchange, options } = this;
    await this.read();
    const { api } = this;
    if (!api || !exchange.request || !options.harness) return this.relay(await this.send());
    let harnessed: HarnessedRequest;
    let first: JsonObject;
    try {
      harnessed = new HarnessedRequest(api, exchange.request, options.harness, options, (note) => this.note(note));
      first = await harnessed.first();
    } catch (error) {
      this.note({ kind: 'unable', text: `The harness could not act: ${messageOf(error).replace(/\.$/, '')}.` });
      return this.relay(await this.send());
    }
    const answer = await this.send(first);
    if (first !== exchange.request && REFUSALS.includes(answer.statusCode)) return this.sendOwnAfter(answer);
    return harnessed.requiresCall || harnessed.couldRepeat() ? this.judge(harnessed, answer) : this.relay(answer);
  }

  get hasHungUp(): boolean {
    return this.hangUp.signal.aborted;
  }

  note(note: Note): void {
    this.exchange.notes.push(note);
  }

  private async read(): Promise<void> {
    const { exchange } = this;
    const api = apiAt(exchange.method, exchange.path);
    const body = api && (await textOfBody(this.bytes, this.request.headers).then(objectIn, () => undefined));
    if (!api) exchange.untouched = 'it is no request for a reply';
    else if (!body?.[api.history]) exchange.untouched = `its body is no JSON object with "${api.history}"`;
    else {
      this.api = api;
      exchange.request = body;
    }
  }

  /** The agent's own request goes as the very bytes that came. */
  private async send(body = this.exchange.request): Promise<Answer> {
    const isOwn = body === this.exchange.request;
    const tried: Try = isOwn ? {} : { request: body };
    this.exchange.upstream.push(tried);
    const answer = await this.options.upstream.send(
      this.request,
      isOwn ? this.bytes : asText(body),
      this.hangUp.signal,
    );
    tried.status = answer.statusCode;
    return { ...answer, tried };
  }

  /** Hands each piece of the body to `take`, and reads a copy. It gives the error with which the body broke off. */
  private async follow({ body, headers, tried }: Answer, take: (piece: Buffer) => unknown): Promise<unknown> {
    const copy = this.api && unpackerFor(headers).on('error', () => {});
    const reading = this.api && copy && readReply(this.api, headers, copy);
    let broke: unknown;
    try {
      for await (const piece of body) {
        const taken = take(piece);
        copy?.write(piece);
        await taken;
      }
    } catch (error) {
      broke = error;
    }
    copy?.end();
    tried.response = await reading;
    return broke;
  }

  private async relay(answer: Answer): Promise<Buffer | undefined> {
    const { response } = this;
    response.writeHead(answer.statusCode, endToEnd(answer.headers));
    let left = Number(answer.headers['content-length']);
    // This sends the headers at once. `flushHeaders` would change those that are not ASCII.
    if (Number.isNaN(left)) response.write(Buffer.alloc(0));
    let last: Buffer | undefined;
    const broke = await this.follow(answer, (piece) => {
      left -= piece.length;
      if (left === 0) last = piece;
      else if (!response.write(piece)) return once(response, 'drain', { signal: this.hangUp.signal });
      return undefined;
    });
    this.delivered(answer.tried, broke);
    return last;
  }

  private async hold(answer: Answer): Promise<Held> {
    const pieces: Buffer[] = [];
    let length = 0;
    const broke = await this.follow(answer, (piece) => {
      length += piece.length;
      if (length > sizeLimits.proxied) throw new RunError(`it is over the limit of ${sizeLimits.proxied / MB} MB`);
      pieces.push(piece);
    });
    return { answer, bytes: Buffer.concat(pieces), broke };
  }

  /** Puts on record that the agent got this try's reply. It throws if that broke off before the model had finished. */
  private delivered(tried: Try, broke: unknown): void {
    const { exchange } = this;
    const { status = 0, response: reply } = tried;
    exchange.status = status;
    if (broke && !(this.hasHungUp && reply && hasEnded(reply))) throw broke;
    if (!this.api) return;
    if (!isReply(tried)) {
      const what = reply ? `with an error: ${wordsOf(reply)}` : 'with a body that Backfire cannot read.';
      this.note({ kind: 'fault', text: `The upstream answered ${status}, ${what}` });
    }
    // What came before an error in a stream is no reply, and stays with the try.
    if (status < 300 && reply?.error) return;
    exchange.response = reply;
    delete tried.response;
  }

  private async sendOwnAfter(refusal: Answer): Promise<Buffer | undefined> {
    await this.hold(refusal);
    const text = `The upstream refused the change, so the agent's own request was sent: ${wordsOf(refusal.tried.response)}`;
    const own = await this.send();
    // Where that is refused too, the change was not the cause.
    this.exchange.notes = REFUSALS.includes(own.statusCode) ? [] : [{ kind: 'unable', text }];
    return this.relay(own);
  }

  /** Keeps each reply from the agent until it is whole, and asks again while the harness objects to it. */
  private async judge(harnessed: HarnessedRequest, first: Answer): Promise<Buffer> {
    let held = await this.hold(first);
    const earlier: JsonObject[] = [];
    while (!held.broke && isReply(held.answer.tried)) {
      const reply = objectOrEmpty(held.answer.tried.response);
      const next = harnessed.lacksRequiredCall(reply)
        ? await this.insteadOfNoCall(harnessed)
        : await this.insteadOfRepeat(harnessed, reply, earlier.length);
      if (!next) break;
      earlier.push(reply);
      held = next;
    }
    return this.release(held, earlier);
  }

  /** llama.cpp lets words come before a required call, and bars their end, so such a reply runs on to the token limit. */
  private async insteadOfNoCall(harnessed: HarnessedRequest): Promise<Held | undefined> {
    const next = await this.askAgain(() => harnessed.requiringNothing());
    const then = typeof next === 'string' ? `It was let through: ${next}` : 'The model was asked again without that';
    this.note({ kind: 'unable', text: `The reply had no call, though tool_choice required one. ${then}.` });
    return typeof next === 'string' ? undefined : next;
  }

  private async insteadOfRepeat(
    harnessed: HarnessedRequest,
    reply: JsonObject,
    retries: number,
  ): Promise<Held | undefined> {
    const repeated = harnessed.repeatIn(reply);
    if (!repeated) return undefined;
    const next =
      retries < MOST_RETRIES ? await this.askAgain(() => harnessed.after(reply)) : `it was asked ${retries} more times`;
    if (typeof next === 'string') {
      this.note({ kind: 'let-through', text: `Let a repeat of call ${repeated} through: ${next}.` });
      return undefined;
    }
    this.note({ kind: 'held-back', text: `Held back a repeat of call ${repeated}, and asked again.` });
    return next;
  }

  /** It gives the reason where no other reply came. */
  private async askAgain(nextRequest: () => Promise<JsonObject>): Promise<Held | string> {
    try {
      const next = await this.hold(await this.send(await nextRequest()));
      if (next.broke) throw next.broke;
      const { tried } = next.answer;
      return isReply(tried) ? next : `asking again got ${tried.status} (${wordsOf(tried.response)})`;
    } catch (error) {
      if (this.hasHungUp) throw error;
      return `asking again failed (${messageOf(error)})`;
    }
  }

  private async release({ answer, bytes, broke }: Held, earlier: JsonObject[]): Promise<Buffer> {
    const { statusCode, tried } = answer;
    let headers: IncomingHttpHeaders = endToEnd(answer.headers);
    let body = bytes;
    this.delivered(tried, broke);
    if (earlier.length > 0) {
      body = Buffer.from(withUsageAdded(await textOfBody(bytes, headers), headers, earlier));
      headers = { ...endToEnd(headers, ['content-encoding', 'etag']), 'content-length': `${body.length}` };
      tried.response = this.exchange.response;
      this.exchange.response = addUsage(structuredClone(tried.response ?? {}), earlier);
    }
    this.response.writeHead(statusCode, headers);
    return body;
  }
}
