import { parseJson } from '../core/files.ts';
import { asText, isItem } from './apis/api.ts';
import { markLongIntegers } from './integers.ts';

export interface Call {
  name: string;
  /** A value, or JSON text as OpenAI's API gives it. */
  arguments?: unknown;
}

export const callText = (call: Call): string => `${call.name}(${asText(call.arguments)})`;

/** Equal for calls that differ only in the order of their keys, or in spacing. Text that is not JSON stands as it is. */
export function callIdentity(call: Call): string {
  const text = asText(call.arguments ?? {});
  const sorted = (_: string, value: unknown): unknown =>
    isItem(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  try {
    return JSON.stringify([call.name, parseJson(markLongIntegers(text))], sorted);
  } catch {
    return JSON.stringify([call.name, null, text]);
  }
}
