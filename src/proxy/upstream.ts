/** The one server that the proxy talks to. It follows no redirect, never tries again, and waits as long as the agent does. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { type Dispatcher, Pool } from 'undici';
import { InputError } from '../core/errors.ts';

/** These belong to one connection, and not to the message. */
const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-(authenticate|authorization|connection)|te|trailer|transfer-encoding|upgrade)$/;

export function endToEnd(headers: IncomingHttpHeaders, alsoLeftOut: string[] = []): IncomingHttpHeaders {
  const leftOut = [...`${headers.connection ?? ''}`.toLowerCase().split(/\s*,\s*/), ...alsoLeftOut];
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !leftOut.includes(name)),
  );
}

export class Upstream {
  readonly url: URL;
  private readonly pool: Pool;

  constructor(given: string) {
    const url = URL.canParse(given) ? new URL(given) : undefined;
    // What was given is not repeated, since it may hold a key.
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError("--upstream takes the agent's own base URL, such as http://127.0.0.1:8080/v1.");
    if (url.username || url.password || url.search)
      throw new InputError(
        '--upstream takes no password and no query. The proxy holds no key: the agent sends its own.',
      );
    if (/\/(chat\/completions|responses|messages)\/?$/.test(url.pathname))
      throw new InputError('--upstream takes the base URL, without /chat/completions, /responses or /messages.');
    this.url = url;
    this.pool = new Pool(url.origin, { headersTimeout: 0, bodyTimeout: 0 });
  }

  /** The proxy's `/v1` stands for the upstream's URL. */
  private pathFor({ url = '', headers }: IncomingMessage): string {
    const base = this.url.pathname.replace(/\/+$/, '');
    const root = base.replace(/\/v1$/, '');
    // Anthropic's clients add a `/v1` of their own, so their users write a base URL both with it and without.
    if (headers['anthropic-version'] && root === '') return url.replace(/^\/v1\/v1\//, '/v1/');
    return /^\/v1(\/|\?|$)/.test(url) ? base + url.slice('/v1'.length) || '/' : root + url;
  }

  /** Sends the agent's request on. A `body` that is text is the proxy's own, and is not packed. */
  send(request: IncomingMessage, body: Buffer | string, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    // A server that honours this key would answer a changed request as it did the first.
    const ofTheOriginal = typeof body === 'string' ? ['content-encoding', 'idempotency-key'] : [];
    return this.pool.request({
      method: request.method as Dispatcher.HttpMethod,
      path: this.pathFor(request),
      headers: endToEnd(request.headers, ['host', 'content-length', 'expect', ...ofTheOriginal]),
      body: body.length > 0 ? body : undefined,
      signal,
    });
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
