/** The proxy's server: what it lets in, and that every request which it sends on ends as an exchange. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import getRawBody from 'raw-body';
import type { Exchange } from '../agents/exchange.ts';
import { Secrets } from '../agents/secrets.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { MB, sizeLimits } from '../core/limits.ts';
import { credentialsOf } from './credentials.ts';
import { Passage, type PassageOptions } from './passage.ts';

export interface ProxyOptions extends PassageOptions {
  /** 0 takes any that is free. */
  port: number;
  /** It is called just after the reply's last bytes are sent, with the secrets masked. It must not throw. */
  onExchange(exchange: Exchange): void;
  /** For a request that was not sent on. */
  onRefusal(reason: string): void;
}

export interface RunningProxy {
  /** The agent's base URL. */
  url: string;
  secrets: Secrets;
  /** Every request that is under way has been given to `onExchange` when this returns, so it can run at an exit. */
  stop(): void;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** A web page can reach loopback too, under its own origin or under a name that its owner points here. */
function objectionTo({ headers, url }: IncomingMessage): string | undefined {
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
  if (!LOOPBACK.test(host)) return 'its Host is not 127.0.0.1 or localhost';
  if ((origin && origin !== `http://${host}`) || !['none', 'same-origin'].includes(`${site}`))
    return "it is a browser's request from another site";
  return url?.startsWith('/') ? undefined : 'it names a server, and this proxy talks only to its upstream';
}

/** In a shape that OpenAI's and Anthropic's clients both read. */
function sendError(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'proxy_error', message: `Backfire: ${message}` } }));
}

export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const { upstream, port, onExchange, onRefusal } = options;
  const secrets = new Secrets();
  const underWay = new Map<Passage, IncomingMessage>();

  function finish(passage: Passage, fault?: string): void {
    const request = underWay.get(passage);
    if (!request) return;
    underWay.delete(passage);
    if (fault) passage.note({ kind: 'fault', text: fault });
    onExchange(secrets.masked(passage.exchange, credentialsOf(request, passage.exchange.request)));
  }

  function refuse(response: ServerResponse, status: number, reason: string): void {
    onRefusal(reason);
    sendError(response, status, `this request was refused, because ${reason}.`);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const objection = objectionTo(request);
    if (objection) return refuse(response, 403, objection);
    const limits = { limit: sizeLimits.proxied, length: request.headers['content-length'] };
    const bytes = await getRawBody(request, limits).catch(({ status }) => {
      // The rest is read and thrown away, since a client that is still sending would not see the answer.
      request.resume();
      if (status === 413) refuse(response, 413, `its body is over the limit of ${limits.limit / MB} MB`);
    });
    if (!bytes) return;
    const passage = new Passage(request, bytes, response, options);
    underWay.set(passage, request);
    try {
      response.end(await passage.run());
      finish(passage);
    } catch (error) {
      const fault = `No whole reply came from ${upstream.url.origin}: ${messageOf(error)}.`;
      if (!passage.hasHungUp && !response.headersSent) passage.exchange.status = 502;
      finish(passage, passage.hasHungUp ? 'The agent hung up before the reply was whole.' : fault);
      // A reply that has begun must not seem to have ended well.
      if (response.headersSent) response.socket?.end();
      else sendError(response, 502, fault);
    }
  }

  // A client that finds its idle connection closed may fail the request, so the client is left to close it.
  const server = createServer({ keepAliveTimeout: 0, noDelay: true }, serve).listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error) => {
    const cause = error.code === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
    throw new InputError(`Cannot listen on port ${port}: ${cause}. Choose another with --port.`);
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  function stop(): void {
    for (const passage of underWay.keys()) finish(passage, 'The proxy was stopped before the reply was whole.');
    server.close();
    server.closeAllConnections();
    void upstream.close();
  }
  if (upstream.url.host.replace(/^(localhost|0\.0\.0\.0):/, '127.0.0.1:') === host) {
    stop();
    throw new InputError("--upstream is the proxy's own address. Give the model's server, or another --port.");
  }
  return { url: `http://${host}/v1`, secrets, stop };
}
