/** What a server that takes token ids must do to be a model here. Every log-probability is the model's own, unprocessed. */
import { z } from 'zod';
import { InputError } from '../../../core/errors.ts';
import type { ModelInfo } from '../../../core/events.ts';
import { fingerprint } from '../../../core/hash.ts';
import type { TokenOdds } from '../../../engine/protocol.ts';
import type { Score, ScoreOptions } from '../../model.ts';
import type { Templated } from '../../text/prompts.ts';
import type { Chat } from '../../text/tools.ts';
import type { Chance } from '../../token-source.ts';
import type { Connection } from '../connection.ts';
import { expectShape, fetchJson, lookUp } from '../json.ts';
import type { Usage } from '../meter.ts';

export type ForcedToken = Omit<Score, 'tokens'>;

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
  /** Where `cache` is false, it is asked not to use its prefix cache, if it can be asked. */
  force(context: number[], tokens: number[], options: ScoreOptions): Promise<ForcedToken[]>;
  /** Whether it stops once it has written this token. */
  stopsAt(context: number[], id: number): Promise<boolean>;
}

/** Left out, these are taken from the model's generation_config.json by vLLM and SGLang. */
export const NEUTRAL = {
  repetition_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  top_k: -1,
  top_p: 1,
  min_p: 0,
};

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
  usage: Usage,
  signal?: AbortSignal,
): Promise<T> {
  async function request(own: AbortSignal): Promise<T> {
    const answer = await fetchJson(connection, path, body, own);
    connection.meter.count(usage);
    if (!answeredWell.has(connection)) return expectShape(connection, path, schema, answer);
    const { data } = schema.safeParse(answer);
    if (data === undefined) throw new Error(`a malformed answer to ${path}`);
    return data;
  }
  const answer = await connection.send(request, { signal });
  answeredWell.add(connection);
  return answer;
}

export function ignored({ model }: Pick<Connection, 'model'>, field: string): InputError {
  return new InputError(`The server of ${model} ignores ${field}, so it cannot score. A newer version of it may.`);
}

export async function tokenize(connection: Connection, fields: object): Promise<number[]> {
  const body = { model: connection.name, ...fields };
  return (await lookUp(connection, '/tokenize', z.object({ tokens: z.array(z.int()) }), body)).tokens;
}

/** An adapter has a `parent`, whose window it shares. */
const cardSchema = z.object({
  id: z.string(),
  root: z.string().nullish(),
  parent: z.string().nullish(),
  max_model_len: z.int().nullish(),
});
export type ModelCard = z.infer<typeof cardSchema>;

export async function listModels(connection: Connection): Promise<ModelCard[]> {
  return (await lookUp(connection, '/v1/models', z.object({ data: z.array(cardSchema).min(1) }))).data;
}

/** Throws unless the server lists the model, and gives its entry. */
export function listedAs(name: string, cards: ModelCard[]): ModelCard & { window: number } {
  const card = cards.find(({ id }) => id === name);
  if (!card)
    throw new InputError(`The server has no model "${name}". It has: ${cards.map(({ id }) => id).join(', ')}.`);
  const parent = cards.find(({ id }) => id === card.parent);
  return { ...card, window: card.max_model_len ?? parent?.max_model_len ?? Number.POSITIVE_INFINITY };
}
