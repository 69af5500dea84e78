/** What the proxy records: a line of `exchanges.jsonl` for each request. docs/proxy.md lists the fields. */
import { z } from 'zod';
import { InputError } from '../core/errors.ts';
import { asText, isObject, type JsonObject, jsonIn, objectsIn } from './json.ts';

const EXCHANGE_FORMAT = 'backfire-proxy';
const EXCHANGE_VERSION = 1;
export const EXCHANGES_FILE = 'exchanges.jsonl';

/** Every line begins so. */
export const holdsExchanges = (start: string): boolean =>
  start.trimStart().startsWith(`{"format":"${EXCHANGE_FORMAT}"`);

export const isExchange = (value: unknown): value is JsonObject => isObject(value) && value.format === EXCHANGE_FORMAT;

const body = z.custom<JsonObject>(isObject);

/** `unable` says why the harness did not act. `fault` is the upstream's or the connection's. */
const noteKinds = ['rewrote', 'required-call', 'held-back', 'let-through', 'unable', 'fault'] as const;

const trySchema = z.object({
  /** Absent where it was the agent's own. */
  request: body.optional(),
  /** Absent where no answer came. */
  status: z.int().optional(),
  /** A stream is put together into the reply that it spells. Absent where the agent got this very reply. */
  response: body.optional(),
});
export type Try = z.infer<typeof trySchema>;

const exchangeSchema = z.object({
  time: z.string(),
  method: z.string(),
  /** With no query, since that may hold a key. */
  path: z.string(),
  harness: z.string().optional(),
  /** Why it went on unread. It then has no bodies. */
  untouched: z.string().optional(),
  /** What the agent sent, and what it got. */
  request: body.optional(),
  status: z.int().optional(),
  response: body.optional(),
  upstream: z.array(trySchema),
  notes: z.array(z.object({ kind: z.enum(noteKinds), text: z.string() })),
});
export type Exchange = z.infer<typeof exchangeSchema>;
export type Note = Exchange['notes'][number];

/** With the two characters escaped that some readers of lines take for a line's end. */
export function lineOfExchange(exchange: Exchange): string {
  const json = asText({ format: EXCHANGE_FORMAT, version: EXCHANGE_VERSION, ...exchange });
  return json.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}

/** Nothing for a line that is torn, or is no exchange. */
export function exchangeIn(line: string): Exchange | undefined {
  const value = jsonIn(line);
  if (!isExchange(value)) return undefined;
  if (Number(value.version) > EXCHANGE_VERSION)
    throw new InputError(
      `it is of version ${value.version}, from a newer Backfire. This one reads ${EXCHANGE_VERSION}.`,
    );
  return exchangeSchema.safeParse(value).data;
}

/** Responses takes a text for a single message. */
export function messagesIn({ messages, input }: JsonObject): JsonObject[] {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : objectsIn(messages ?? input);
}

/** What a reply of any of the three APIs adds to the history. Of several choices, the first. */
export function messagesOfReply({ choices, output, role, content }: JsonObject): JsonObject[] {
  if (role === 'assistant' && Array.isArray(content)) return [{ role, content }];
  return objectsIn(choices ? [objectsIn(choices)[0]?.message] : [output].flat());
}
