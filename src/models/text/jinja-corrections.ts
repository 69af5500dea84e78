/**
 * Where the JavaScript Jinja renders a template otherwise than Python's jinja2. Each correction rewrites one kind of
 * node in the parsed template, mostly into a call of one of `templateFunctions`.
 */
import { Template } from '@huggingface/jinja';
import { templateFunctions } from './jinja-functions.ts';
import { Float, membersOf } from './python-json.ts';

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

const identifier = (value: string): Node => ({ type: 'Identifier', value });

function call(name: keyof typeof templateFunctions, args: Node[]): Node {
  return { type: 'CallExpression', callee: identifier(name), args };
}

/** The library hands a function its arguments without their types. The members of a list keep theirs. */
function typed(node: unknown): Node {
  return { type: 'ArrayLiteral', value: [node] };
}

/** Given as variables, 1.0 would become 1, and keys such as "2" would move. Written into the template, they stay. */
function literal(value: unknown): Node {
  if (value === null) return identifier('none');
  if (typeof value === 'boolean') return identifier(`${value}`);
  if (typeof value === 'string') return { type: 'StringLiteral', value };
  if (value instanceof Float) return { type: 'FloatLiteral', value: value.value };
  if (Array.isArray(value)) return { type: 'ArrayLiteral', value: value.map(literal) };
  if (typeof value === 'object') {
    const members = membersOf(value).map(([key, member]): [Node, Node] => [literal(key), literal(member)]);
    return { type: 'ObjectLiteral', value: new Map(members) };
  }
  return { type: typeof value === 'number' && value % 1 !== 0 ? 'FloatLiteral' : 'IntegerLiteral', value };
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

/** The library's `tojson` writes 1.0 as 1, and sorts keys by the locale. */
function jsonAsPython(node: Node): Node {
  return filterName(node) === 'tojson'
    ? call('python_json', [typed(node.operand), ...(node.filter?.args ?? [])])
    : node;
}

/** To the library a mapping is a sequence, but not iterable. */
function iterableAsPython(node: Node): Node {
  const asked = node.type === 'TestExpression' && (node.test as Node).value === 'iterable';
  return asked ? { ...node, test: identifier('sequence') } : node;
}

const STATEMENTS = /^(If|For|Set|Macro|Comment|Break|Continue|StringLiteral|\w+Statement)$/;

/** Wherever a value becomes text, the library writes JSON, and Python writes True, None and {'a': 1.0}. */
function textAsPython(node: Node): Node {
  const asText = (value: unknown): Node => call('python_text', [typed(value)]);
  if (filterName(node) === 'string') return asText(node.operand);
  if (node.type === 'BinaryExpression' && (node.operator as Node).value === '~')
    return { ...node, left: asText(node.left), right: asText(node.right) };
  for (const block of ['body', 'alternate', 'defaultBlock']) {
    const parts = node[block] as Node[] | undefined;
    if (parts) node[block] = parts.map((part) => (STATEMENTS.test(part.type) ? part : asText(part)));
  }
  return node;
}

/** The library's two functions cannot be replaced under their own names. */
function ownFunctions(node: Node): Node {
  if (node.type !== 'Identifier') return node;
  if (node.value === 'strftime_now') return identifier('fixed_date');
  return node.value === 'raise_exception' ? identifier('refuse_messages') : node;
}

const CORRECTIONS = [
  stripAsPython,
  lengthAsPython,
  filterNothing,
  jsonAsPython,
  iterableAsPython,
  textAsPython,
  ownFunctions,
];

function correct(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(correct);
  if (value instanceof Map) return new Map([...value].map(([key, member]) => [correct(key), correct(member)]));
  if (typeof value !== 'object' || value === null) return value;
  let node = value as Node;
  for (const field of Object.keys(node)) node[field] = correct(node[field]);
  for (const correction of CORRECTIONS) node = correction(node);
  return node;
}

export type Renderer = (variables: Record<string, unknown>) => string;

export function compile(source: string): Renderer {
  // jinja2 reads every line end of a template as a line feed.
  const template = new Template(source.replace(/\r\n?/g, '\n'));
  const { body } = correct(template.parsed) as Template['parsed'];
  return (variables) => {
    const settings = Object.entries(variables).map(
      ([name, value]): Node => ({ type: 'Set', assignee: identifier(name), value: literal(value) }),
    );
    template.parsed.body = [...settings, ...body];
    return template.render(templateFunctions);
  };
}
