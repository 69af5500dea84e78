/**
 * Where the JavaScript Jinja renders a template otherwise than Python's jinja2. Each correction rewrites one kind of
 * node in the parsed template, mostly into a call of one of `templateFunctions`.
 */
import { Template } from '@huggingface/jinja';

/** The fields of the library's syntax nodes that are read or written here. */
interface Node {
  type: string;
  value?: unknown;
  callee?: Node;
  args?: Node[];
  object?: Node;
  property?: Node;
  operand?: Node;
  filter?: Node;
  [field: string]: unknown;
}

/** The template's own `raise_exception`: it refuses these messages, and is not at fault. */
export class TemplateRefusal extends Error {}

const identifier = (value: string): Node => ({ type: 'Identifier', value });

function call(name: keyof typeof templateFunctions, args: Node[]): Node {
  return { type: 'CallExpression', callee: identifier(name), args };
}

function filterName({ type, filter }: Node): unknown {
  return type === 'FilterExpression' ? (filter?.callee ?? filter)?.value : undefined;
}

/** The library's `strip`, `lstrip`, `rstrip` and `trim` ignore their argument, and know another set of spaces. */
function stripAsPython(node: Node): Node {
  const method = node.callee?.type === 'MemberExpression' ? node.callee.property?.value : undefined;
  if (method === 'strip' || method === 'lstrip' || method === 'rstrip')
    return call(`python_${method}`, [node.callee?.object as Node, ...(node.args ?? [])]);
  if (filterName(node) === 'trim') return call('python_strip', [node.operand as Node, ...(node.filter?.args ?? [])]);
  return node;
}

/** The library counts a text's UTF-16 units, not its characters, and refuses the length of an undefined value. */
function lengthAsPython(node: Node): Node {
  return filterName(node) === 'length' ? call('python_length', [node.operand as Node]) : node;
}

/** In jinja2 the filters that walk a list find nothing in `none` or in an undefined value. The library refuses both. */
function filterNothing(node: Node): Node {
  if (!['selectattr', 'rejectattr', 'map'].includes(`${filterName(node)}`)) return node;
  const emptyList = { type: 'ArrayLiteral', value: [] };
  return {
    ...node,
    operand: { type: 'BinaryExpression', operator: { value: 'or' }, left: node.operand, right: emptyList },
  };
}

/** The library's two functions cannot be replaced under their own names. */
function ownFunctions(node: Node): Node {
  if (node.type !== 'Identifier') return node;
  if (node.value === 'strftime_now') return identifier('fixed_date');
  return node.value === 'raise_exception' ? identifier('refuse_messages') : node;
}

function correct(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(correct);
  if (value instanceof Map) return new Map([...value].map(([key, member]) => [correct(key), correct(member)]));
  if (typeof value !== 'object' || value === null) return value;
  let node = value as Node;
  for (const field of Object.keys(node)) node[field] = correct(node[field]);
  for (const correction of [stripAsPython, lengthAsPython, filterNothing, ownFunctions]) node = correction(node);
  return node;
}

/** It must be rendered with `templateFunctions` among its variables. */
export function correctedTemplate(source: string): Template {
  // jinja2 reads every line end of a template as a line feed.
  const template = new Template(source.replace(/\r\n?/g, '\n'));
  correct(template.parsed);
  return template;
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
  fixed_date: fixedDate,
  refuse_messages(reason: string): never {
    throw new TemplateRefusal(reason);
  },
};
