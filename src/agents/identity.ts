/** When two calls are the same call, and two answers the same answer. */
import { stripVTControlCharacters } from 'node:util';
import { asText, isObject, jsonIn } from './json.ts';

export interface ToolInvocation {
  name: string;
  /** A value, or JSON text as OpenAI's API gives it. */
  arguments?: unknown;
}

export const callText = (call: ToolInvocation): string => `${call.name}(${asText(call.arguments)})`;

function withSortedKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/**
 * Equal for calls that differ only in the order of their keys, in spacing, or in the `ignored` keys at their top. A call
 * that has no other key keeps those. Text that is not JSON stands as it is.
 */
export function callIdentity(call: ToolInvocation, ignored: readonly string[] = []): string {
  const text = asText(call.arguments ?? {});
  const value = jsonIn(text);
  if (value === undefined) return JSON.stringify([call.name, null, text]);
  const kept = isObject(value) ? Object.entries(value).filter(([key]) => !ignored.includes(key)) : [];
  return JSON.stringify([call.name, kept.length > 0 ? Object.fromEntries(kept) : value], withSortedKeys);
}

/** What differs between two runs of one command, whatever it did: times, durations, addresses and ids. */
const INCIDENTAL = [
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,:Z+-]{0,15}/g,
  /\b\d{1,9}\.\d{1,9} ?(s|ms|sec|seconds)\b|\b\d{1,9} ?ms\b/g,
  /\b0x[\da-f]{6,16}\b|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\breq_\w{8,60}/g,
  /\b(request|trace|correlation)[ _-]?id["']?[:=] ?["']?[\w-]{1,80}/gi,
  /^(Chunk ID|Wall time|Process Group PGID|Original token count):.*/gm,
];

/** Equal for answers that say the same. */
export function answerIdentity(text: string): string {
  let plain = stripVTControlCharacters(text);
  for (const pattern of INCIDENTAL) plain = plain.replace(pattern, '');
  return plain.trim();
}
