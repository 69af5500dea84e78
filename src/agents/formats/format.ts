/** One way of writing down a conversation with tools, and what its readers share. */
import { createHash } from 'node:crypto';
import { withNamespace } from '../identity.ts';
import { asText, isObject, type JsonObject, objectsIn } from '../json.ts';

export type Role = 'system' | 'user' | 'assistant';

export interface CallPiece {
  kind: 'call';
  /** The very object, by which an edit finds it again. */
  source: JsonObject;
  /** Without ids, calls and results are paired by name and order. */
  id?: unknown;
  name: string;
  arguments: string;
  /** Names the reply that made it, in a format that puts results between the calls of one reply. */
  reply?: unknown;
}

export interface ResultPiece {
  kind: 'result';
  source: JsonObject;
  id?: unknown;
  name?: unknown;
  text: string;
  /** These three are the format's own word, where it has one. */
  isError?: boolean;
  exitCode?: number;
  notRun?: 'rejected' | 'cancelled';
}

/** What a conversation holds, in order. The pieces of a sub-agent name its `thread`, and make a conversation of their own. */
export type Piece = { thread?: string } & (
  | { kind: 'text'; role: Role; text: string }
  | CallPiece
  | ResultPiece
  /** A call that the vendor's server ran itself, which is not judged. */
  | { kind: 'built-in' }
  /** What a proxy did to a request. The agent never saw it. */
  | { kind: 'note'; text: string }
  /** Something that the reader does not know, and the entry that holds it. */
  | { kind: 'unread'; what: string; entry: JsonObject }
);

/** A call or a result is dropped, a call has its arguments hidden, or a result gets another text. Any other stays as it is. */
export type SourceEdits = Map<JsonObject, 'drop' | 'hide' | { text: string }>;

export interface AgentFormat {
  name: string;
  /** Whether this entry of a list could only be this format's. */
  recognizes(entry: JsonObject): boolean;
  /** For a format that no one entry proves: whether the whole list bears it out. */
  fits?(entries: JsonObject[]): boolean;
  read(entries: JsonObject[]): Piece[];
  /** Absent for a format that cannot be rewritten. It gives new messages, and changes none of the old. */
  edit?(messages: JsonObject[], edits: SourceEdits): JsonObject[];
  /** Whether a block is a thought that is valid only after exactly what came before it. */
  isBoundThought?(block: JsonObject): boolean;
}

/** The text of a string, or of a list of parts. Images and thoughts have none. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return content === null ? '' : asText(content);
  return content.flatMap((part) => (typeof part === 'string' ? part : textIn(part))).join('\n');
}

const textIn = (part: unknown): string[] => (isObject(part) && typeof part.text === 'string' ? [part.text] : []);

/** A result's text, and then a mark for each part that is no text, so that two screenshots are two answers. */
export function resultTextOf(content: unknown): string {
  const marks = objectsIn(content)
    .filter((part) => typeof part.text !== 'string')
    .map((part) => {
      const digest = createHash('sha256').update(asText(part)).digest('hex').slice(0, 8);
      return `[${asText(part.type ?? Object.keys(part)[0])} ${digest}]`;
    });
  return [textOf(content), ...marks].filter(Boolean).join('\n');
}

export const withoutMarks = (text: string): string => text.replace(/\n\[\w+ [\da-f]{8}\]/g, '');

const ROLES = new Map<unknown, Role>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
]);

export function unread(entry: JsonObject, what: string, name?: unknown): Piece[] {
  const named = name === undefined ? what : `${what} "${asText(name).slice(0, 40)}"`;
  return [{ kind: 'unread', what: named, entry }];
}

export function said(entry: JsonObject, role: unknown, text: string): Piece[] {
  const known = ROLES.get(role);
  if (!known)
    return role === undefined ? unread(entry, 'an entry with no role') : unread(entry, 'a message with the role', role);
  return text ? [{ kind: 'text', role: known, text }] : [];
}

/** Blocks that are known to hold no call and no result. */
const IGNORED_BLOCK =
  /text$|image|audio|video|file|document|thinking|reasoning|^(refusal|source|search_result|container_upload|compaction|data)$/;

/** A block that is no call and no result of the format: its text, or else the word that it was not understood. */
function otherBlock(entry: JsonObject, role: unknown, block: JsonObject): Piece[] {
  const isIgnored = block.type === undefined ? typeof block.text === 'string' : IGNORED_BLOCK.test(`${block.type}`);
  if (!isIgnored) return unread(entry, 'a block of the kind', block.type ?? Object.keys(block)[0] ?? '');
  return said(entry, role, /thinking|reasoning/.test(`${block.type}`) ? '' : textOf([block]));
}

/** A message's words. `readBlock` takes the blocks that the format has of its own. */
export function readContent(
  entry: JsonObject,
  role: unknown,
  content: unknown,
  readBlock: (block: JsonObject) => Piece[] | undefined = () => undefined,
): Piece[] {
  if (isObject(content)) return readContent(entry, role, [content], readBlock);
  if (!Array.isArray(content) || objectsIn(content).length < content.length) return said(entry, role, textOf(content));
  return objectsIn(content).flatMap((block) => readBlock(block) ?? otherBlock(entry, role, block));
}

export function callOf(source: JsonObject, id: unknown, name: unknown, given: unknown): Piece[] {
  if (typeof name !== 'string') return unread(source, 'a call with no name');
  return [{ kind: 'call', source, id, name: withNamespace(name, source), arguments: asText(given) }];
}

export function inReply(pieces: Piece[], reply: unknown): Piece[] {
  return pieces.map((piece) => (piece.kind === 'call' ? { ...piece, reply } : piece));
}
