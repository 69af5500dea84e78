/** The keys that a request carries. An upstream's error may quote one, and some stand in the body. */
import type { IncomingMessage } from 'node:http';
import type { JsonObject } from '../agents/json.ts';

const NAMES_A_KEY = /authorization|cookie|headers|secret|password|(^|[_-]|api)(key|token)$/i;
/** These only label a request. */
const LABELS = /^(prompt_cache_key|idempotency-key|content-type|accept)$/i;

function keysIn(value: unknown, isKey: boolean): string[] {
  // Without a scheme such as `Bearer`.
  if (typeof value === 'string') return isKey ? [value.replace(/^\w+ +/, '')] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) => {
    // A tool's schema may describe an argument of such a name.
    if (LABELS.test(name) || name === 'properties') return [];
    return keysIn(member, isKey || NAMES_A_KEY.test(name));
  });
}

export function credentialsOf({ headers, url = '' }: IncomingMessage, body: JsonObject = {}): string[] {
  const { messages: _, input: __, ...settings } = body;
  const query = Object.fromEntries(new URLSearchParams(url.split('?')[1]));
  return keysIn([headers, query, settings], false);
}
