/**
 * JSON as agents write it. `JSON.parse` rounds integers past 2⁵³, which ids often are, and refuses the bare NaN and
 * Infinity that Python writes. Both travel as marked strings.
 */

import { parseJson } from '../core/files.ts';

const ODD_VALUE = /\d{16}|NaN|Infinity/;
const BARE_VALUE = /-?(?:\d[\d.eE+-]*|NaN|Infinity)/g;

/** The place just after the quote that closes the string which opens at `start`. */
function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

/** It steps over strings by hand, since a pattern for them overflows the stack on a long one. */
export function markOddValues(json: string): string {
  if (!ODD_VALUE.test(json)) return json;
  const mark = (token: string): string => (/^-?(\d{16,}|NaN|Infinity)$/.test(token) ? `"\\u0000${token}"` : token);
  const pieces: string[] = [];
  let from = 0;
  while (from < json.length) {
    const quote = json.indexOf('"', from);
    const [start, end] = quote < 0 ? [json.length, json.length] : [quote, endOfString(json, quote)];
    pieces.push(json.slice(from, start).replace(BARE_VALUE, mark), json.slice(start, end));
    from = end;
  }
  return pieces.join('');
}

export function restoreOddValues(json: string): string {
  return json.replace(/(?<!\\)"\\u0000(-?(?:\d{16,}|NaN|Infinity))"/g, '$1');
}

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
/** An empty object stands for anything else, so that a reader can look inside without checking. */
export const objectOrEmpty = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : restoreOddValues(JSON.stringify(value) ?? '');

/** The value that a text spells, if it is JSON. */
export function jsonIn(text: string): unknown {
  try {
    return parseJson(markOddValues(text));
  } catch {
    return undefined;
  }
}
