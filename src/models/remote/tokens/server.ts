/** What a server that takes token ids must do to be a model here. Every log-probability is the model's own, unprocessed. */
import type { z } from 'zod';
import { InputError } from '../../../core/errors.ts';
import type { ModelInfo } from '../../../core/events.ts';
import { fingerprint } from '../../../core/hash.ts';
import type { TokenOdds } from '../../../engine/protocol.ts';
import type { Templated } from '../../text/prompts.ts';
import type { Chat } from '../../text/tools.ts';
import type { Chance } from '../../token-source.ts';
import type { Connection } from '../connection.ts';
import { expectShape, fetchJson } from '../json.ts';

export interface ForcedToken {
  logprob: number;
  greedy: boolean;
}

export interface Forcing {
  signal?: AbortSignal;
  /** False asks the server not to use its prefix cache, where it can be asked. */
  cache?: boolean;
}

export interface TokenServer {
  info: ModelInfo;
  /** The longest sequence that it takes, in tokens. */
  window: number;
  /** Where each slot has a prefix cache of its own: how many there are. Otherwise all requests share one cache. */
  slots?: number;
  applyTemplate(chat: Chat, think: boolean): Promise<Templated>;
  encode(text: string, addSpecialTokens: boolean): Promise<number[]>;
  /** Special tokens are spelled out. */
  decode(ids: number[]): Promise<string>;
  /** The token that it writes greedily, with the probability that it reports for that. */
  write(context: number[]): Promise<TokenOdds>;
  /** The likeliest next tokens, in order. */
  top(context: number[], signal?: AbortSignal): Promise<TokenOdds[]>;
  /** The likeliest next token that is not banned, or one drawn among those at the temperature. */
  draw(context: number[], chance: Chance, banned: number[], signal?: AbortSignal): Promise<number>;
  force(context: number[], tokens: number[], forcing: Forcing): Promise<ForcedToken[]>;
  /** Whether it stops once it has written this token. */
  stopsAt(context: number[], id: number): Promise<boolean>;
}

/** A server has no revision to give, so the model is known by all that it tells of its file. */
export function infoOf(
  { model }: Connection,
  server: NonNullable<ModelInfo['server']>,
  identity: unknown[],
  sampling: Record<string, number>,
): ModelInfo {
  return { model, revision: fingerprint([server.precision, ...identity]), device: 'remote', server, sampling };
}

/** A first answer of the wrong shape means a server of the wrong kind. A later one is a passing fault, and is retried. */
const answeredWell = new WeakSet<Connection>();

/** A request that runs the model. */
export async function runModel<T>(
  connection: Connection,
  path: string,
  schema: z.ZodType<T>,
  body: object,
  usage: { inputTokens: number; outputTokens: number },
  signal?: AbortSignal,
): Promise<T> {
  const { transport } = connection;
  async function request(own: AbortSignal): Promise<T> {
    const answer = await fetchJson(connection, path, body, own);
    transport.meter.count(usage);
    if (!answeredWell.has(connection)) return expectShape(connection, path, schema, answer);
    const { data } = schema.safeParse(answer);
    if (data === undefined) throw new Error(`a malformed answer to ${path}`);
    return data;
  }
  const answer = await transport.send(request, { signal });
  answeredWell.add(connection);
  return answer;
}

export function ignored({ model }: Pick<Connection, 'model'>, field: string): InputError {
  return new InputError(`The server of ${model} ignores ${field}, so it cannot score. A newer version of it may.`);
}

/** Throws unless the server lists the model, and gives its entry. */
export function listedAs<Card extends { id: string }>({ name }: Connection, cards: Card[]): Card {
  const card = cards.find(({ id }) => id === name);
  if (card) return card;
  throw new InputError(`The server has no model "${name}". It has: ${cards.map(({ id }) => id).join(', ')}.`);
}
