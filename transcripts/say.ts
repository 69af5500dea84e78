/** Filling in one sentence of a wording. */

import { InputError } from '../src/core/errors.ts';

/** Sentences by their keys. */
export type Wording = Record<string, string>;

export const PLACEHOLDER = /\{(\w+)\}/g;

/** One pass, so that braces in a model's reply are never taken for placeholders. */
export function filledIn(sentence: string, values: Record<string, string | number>): string {
  return sentence.replace(PLACEHOLDER, (whole, name) => (Object.hasOwn(values, name) ? `${values[name]}` : whole));
}

export function say(wording: Wording, key: string, values: Record<string, string | number> = {}): string {
  if (wording[key] === undefined) throw new InputError(`The wording has no entry "${key}".`);
  return filledIn(wording[key], values);
}

/** An error's message with a harness's ending after it. */
export function withEnding(message: string, ending: string): string {
  return ending ? `${message} ${ending}` : message;
}

/** The same for a note, whose first line is its message. */
export function noteWithEnding(note: string, ending: string): string {
  return note.replace(/.*/, (line) => withEnding(line, ending));
}
