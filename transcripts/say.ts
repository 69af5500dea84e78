/** Filling in one sentence of a wording. */

import { InputError } from '../src/core/errors.ts';

/** Sentences by their keys. */
export type Wording = Record<string, string>;

export const PLACEHOLDER = /\{(\w+)\}/g;

/** One pass, so that braces in a model's reply are never taken for placeholders. */
export function say(wording: Wording, key: string, values: Record<string, string | number> = {}): string {
  if (wording[key] === undefined) throw new InputError(`The wording has no entry "${key}".`);
  return wording[key].replace(PLACEHOLDER, (whole, name) => (Object.hasOwn(values, name) ? `${values[name]}` : whole));
}
