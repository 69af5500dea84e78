/** What a corrected template calls in place of the library's own filters and functions. */
import { TemplateRefusal } from './arrangements.ts';
import { Float, pythonJson, pythonRepr } from './python-json.ts';

/** A value as the library holds it while it renders. */
interface Held {
  type: string;
  value: unknown;
}

function plainOf({ type, value }: Held): unknown {
  if (type === 'FloatValue') return new Float(value as number);
  if (type === 'NullValue') return null;
  if (Array.isArray(value)) return value.map(plainOf);
  return value instanceof Map ? new Map([...value].map(([key, member]) => [key, plainOf(member)])) : value;
}

function jsonOf([held]: Held[], named: Map<string, Held> = new Map()): string {
  return pythonJson(plainOf(held), Object.fromEntries([...named].map(([name, option]) => [name, plainOf(option)])));
}

function textOf([held]: Held[]): string {
  const value = plainOf(held);
  return typeof value === 'string' || value === undefined ? (value ?? '') : pythonRepr(value);
}

/** What Python's `str.isspace` is true of. */
const PYTHON_SPACES =
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a' +
  '\u2028\u2029\u202f\u205f\u3000';

function stripStart(text: string, characters?: string | null): string {
  const stripped = [...(characters ?? PYTHON_SPACES)];
  let start = 0;
  while (true) {
    const found = stripped.find((character) => text.startsWith(character, start));
    if (!found) return text.slice(start);
    start += found.length;
  }
}

function stripEnd(text: string, characters?: string | null): string {
  const stripped = [...(characters ?? PYTHON_SPACES)];
  let end = text.length;
  while (true) {
    const found = stripped.find((character) => text.endsWith(character, end));
    if (!found) return text.slice(0, end);
    end -= found.length;
  }
}

function lengthOf(value: string | unknown[] | Map<string, unknown> = []): number {
  let count = 0;
  for (const _ of value) count++;
  return count;
}

/** Templates that print today's date get Friday, 26 July 2024, which is the default in Llama 3's. */
const DATE: Record<string, string | undefined> = {
  d: '26',
  b: 'Jul',
  B: 'July',
  m: '07',
  '-m': '7',
  '-d': '26',
  Y: '2024',
  y: '24',
  H: '00',
  M: '00',
  S: '00',
  A: 'Friday',
  a: 'Fri',
  '%': '%',
};

function fixedDate(format: string): string {
  return format.replace(/%(-?.)/g, (whole, field) => {
    const text = DATE[field];
    if (text === undefined) throw new Error(`the date field ${whole} is not known`);
    return text;
  });
}

export const templateFunctions = {
  python_strip: (text = '', characters?: string): string => stripEnd(stripStart(text, characters), characters),
  python_lstrip: stripStart,
  python_rstrip: stripEnd,
  python_length: lengthOf,
  python_json: jsonOf,
  python_text: textOf,
  fixed_date: fixedDate,
  refuse_messages(reason: string): never {
    throw new TemplateRefusal(reason);
  },
};
