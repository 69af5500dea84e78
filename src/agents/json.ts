/**
 * JSON as agents write it. `JSON.parse` rounds integers past 2⁵³, which ids often are, and refuses the bare NaN and
 * Infinity that Python writes. Both travel as marked strings. So does `1.0`, in a text that is to be written back.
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

const isOdd = (token: string): boolean =>
  /^-?(NaN|Infinity)$/.test(token) || (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)));
const isRespelled = (token: string): boolean =>
  /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(token) && `${Number(token)}` !== token;

/** It steps over strings by hand, since a pattern for them overflows the stack on a long one. */
export function markOddValues(json: string, keepsSpelling = false): string {
  if (!keepsSpelling && !ODD_VALUE.test(json)) return json;
  const mark = (token: string): string =>
    isOdd(token) || (keepsSpelling && isRespelled(token)) ? `"\\u0000#${token}"` : token;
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
  if (!json.includes('\\u0000#')) return json;
  return json.replace(/(?<!\\)"\\u0000#(-?(?:\d[\d.eE+-]*|NaN|Infinity))"/g, '$1');
}

/** For a reader that knows no marks: each is the nearest number. */
export function withPlainNumbers<Value>(value: Value): Value {
  const plain = (_: string, member: unknown): unknown =>
    typeof member === 'string' && member.startsWith('\u0000#') ? Number(member.slice(2)) : member;
  return JSON.parse(JSON.stringify(value), plain);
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
export function jsonIn(text: string, keepsSpelling = false): unknown {
  try {
    return parseJson(markOddValues(text, keepsSpelling));
  } catch {
    return undefined;
  }
}
