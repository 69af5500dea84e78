/** Requests to a server's own JSON API, for which there is no client. */
import type { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { pythonJson } from '../text/python-json.ts';
import type { Connection } from './connection.ts';
import { fetchPlainly, Rejected } from './failures.ts';

/** One request, with no retry: a POST if it has a body. */
export async function fetchJson(
  connection: Connection,
  path: string,
  body: object | undefined,
  signal: AbortSignal,
): Promise<unknown> {
  const { baseUrl, key } = connection;
  // `--base-url` is given as for OpenAI's API, and these paths start above its `/v1`.
  const url = `${baseUrl}`.replace(/(\/v1)?\/*$/, path);
  const response = await fetchPlainly(url, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: body && pythonJson(body),
    signal,
  }).catch((error) => {
    throw new Error(`${url} could not be reached (${messageOf(error.cause ?? error)})`);
  });
  const { ok, status, headers } = response;
  if (ok) return response.json();
  throw Object.assign(new Error(`${status} from ${path}: ${await response.text()}`), { status, headers });
}

/** An answer of another shape means a server of another kind or age, which no retry would mend. */
export function expectShape<T>({ model }: Connection, path: string, schema: z.ZodType<T>, answer: unknown): T {
  try {
    return validate(schema, answer);
  } catch (error) {
    throw new InputError(`The server's answer to ${path} is not what ${model} needs: ${messageOf(error)}`);
  }
}

/** A request that runs no model. */
export async function lookUp<T>(connection: Connection, path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
  const answer = await connection.send((signal) => fetchJson(connection, path, body, signal), { free: true });
  return expectShape(connection, path, schema, answer);
}

/** For what a server need not tell, such as its version. */
export function lookUpIfTold<T>(connection: Connection, path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return lookUp(connection, path, schema).catch((error) => {
    if (!(error instanceof InputError || error instanceof Rejected)) throw error;
    return undefined;
  });
}
