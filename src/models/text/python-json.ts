/**
 * JSON as Python reads and writes it, since one byte of a prompt changes its score. `JSON.parse` turns 1.0 into 1, rounds
 * integers past 2⁵³, and moves keys such as "2" to the front.
 */
import { parseJson } from '../../core/files.ts';

/** A number that Python holds as a float, even where it is whole. */
export class Float {
  constructor(readonly value: number) {}
}

const TOKEN = /"[^"]*"|[[\]{}]|[^\s,:[\]{}]+/g;

/** Gives a `Float`, a `bigint` or a `Map` wherever a plain value would lose something. */
export function readExactly(text: string): unknown {
  parseJson(text);
  // Escapes are blanked first, since a pattern that steps over them overflows the stack on a long string.
  const found = text.replace(/\\./g, '__').matchAll(TOKEN);
  const tokens = Array.from(found, ({ index, 0: token }) => text.slice(index, index + token.length));
  let next = 0;

  function readUntil(end: string): unknown[] {
    const values: unknown[] = [];
    while (tokens[next] !== end) values.push(read());
    next++;
    return values;
  }

  function read(): unknown {
    const token = tokens[next++];
    if (token === '[') return readUntil(']');
    if (token === '{') {
      const keysAndValues = readUntil('}');
      const members = new Map<string, unknown>();
      for (let at = 0; at < keysAndValues.length; at += 2) members.set(`${keysAndValues[at]}`, keysAndValues[at + 1]);
      return [...members.keys()].some((key) => /^\d+$/.test(key)) ? members : Object.fromEntries(members);
    }
    const value = JSON.parse(token);
    if (typeof value !== 'number') return value;
    if (/[.eE]/.test(token)) return new Float(value);
    return Number.isSafeInteger(value) ? value : BigInt(token);
  }

  return read();
}

/** An object's or a map's, less those that are undefined. */
export function membersOf(value: object): [string, unknown][] {
  const members = value instanceof Map ? [...value] : Object.entries(value);
  return members.filter(([, member]) => member !== undefined);
}

/** Whether it holds a number that is not a small integer. */
export function holdsAwkwardNumber(value: unknown): boolean {
  if (value instanceof Float || typeof value === 'bigint') return true;
  if (typeof value === 'number') return !Number.isSafeInteger(value);
  return typeof value === 'object' && value !== null && membersOf(value).some(([, each]) => holdsAwkwardNumber(each));
}

function floatText(value: number): string {
  if (!Number.isFinite(value)) return `${value}`;
  const [digits, power] = value.toExponential().split('e');
  if (Number(power) < -4 || Number(power) >= 16) return `${digits}e${power[0]}${power.slice(1).padStart(2, '0')}`;
  if (Object.is(value, -0)) return '-0.0';
  return Number.isInteger(value) ? `${value}.0` : `${value}`;
}

/** Those of Python's `json.dumps` that templates use, with transformers' defaults. */
export interface JsonOptions {
  indent?: number | null;
  separators?: [string, string] | null;
  sort_keys?: boolean;
  ensure_ascii?: boolean;
}

const asEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function pythonJson(value: unknown, options: JsonOptions = {}, depth = 0): string {
  if (value instanceof Float) return floatText(value.value);
  if (typeof value === 'number') return Number.isInteger(value) ? `${value}` : floatText(value);
  if (typeof value === 'string')
    return options.ensure_ascii ? JSON.stringify(value).replace(/[^ -~]/g, asEscape) : JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return `${value ?? null}`;

  const indent = options.indent ?? undefined;
  const [comma, colon] = options.separators ?? [indent === undefined ? ', ' : ',', ': '];
  const lineAt = (level: number): string => (indent === undefined ? '' : `\n${' '.repeat(indent * level)}`);
  const write = (member: unknown): string => pythonJson(member, options, depth + 1);
  const listed = (items: string[]): string =>
    items.length === 0 ? '' : lineAt(depth + 1) + items.join(comma + lineAt(depth + 1)) + lineAt(depth);
  if (Array.isArray(value)) return `[${listed(value.map(write))}]`;
  const members = membersOf(value);
  // The order of UTF-8 bytes is that of code points, by which Python sorts.
  if (options.sort_keys) members.sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return `{${listed(members.map(([key, member]) => write(key) + colon + write(member)))}}`;
}

const ESCAPES: Record<string, string | undefined> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

function quoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(/\\|(?! )[\p{C}\p{Z}]/gu, (character) => {
    const code = (character.codePointAt(0) as number).toString(16);
    if (code.length <= 2) return ESCAPES[character] ?? `\\x${code.padStart(2, '0')}`;
    return code.length <= 4 ? asEscape(character) : `\\U${code.padStart(8, '0')}`;
  });
  return quote + body.replaceAll(quote, `\\${quote}`) + quote;
}

/** What Python's `repr` makes of a value read from JSON. */
export function pythonRepr(value: unknown): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return `[${value.map(pythonRepr).join(', ')}]`;
  if (typeof value !== 'object' || value instanceof Float) return pythonJson(value);
  const members = membersOf(value).map(([key, member]) => `${quoted(key)}: ${pythonRepr(member)}`);
  return `{${members.join(', ')}}`;
}
