/** The conversations in a file, wherever it keeps them, and an account of all in it that no reader took. */

import { InputError, messageOf } from '../core/errors.ts';
import { groupBy, sum } from '../core/lists.ts';
import { listInWords, plural } from '../core/text.ts';
import type { TranscriptFormat } from '../core/transcript-format.ts';
import { formatOf, type ReadOptions } from './conversation.ts';
import type { TranscriptFile } from './files.ts';
import { isObject, type JsonObject, objectsIn } from './json.ts';
import { conversationsOfList, type MessageList, type NamedConversation, type ReadList, readList } from './lists.ts';
import { type Joined, RequestJoiner } from './requests.ts';
import { spans } from './spans.ts';

/** Where an object has several lists of messages, the first of these is the conversation. Letter case does not matter. */
const LISTS = [
  'messages',
  'history',
  'traj',
  'steps',
  'contents',
  'conversation',
  'conversations',
  'input',
  'items',
  'output',
  'data',
];

interface Findings {
  found: MessageList[];
  /** Each thing that holds no conversation, and the entry of the file that it is in. */
  unread: { what: string; entry: unknown }[];
}

function listIn(holder: JsonObject): string | undefined {
  const keys = Object.keys(holder).filter((key) => LISTS.includes(key.toLowerCase()));
  keys.sort((a, b) => LISTS.indexOf(a.toLowerCase()) - LISTS.indexOf(b.toLowerCase()));
  return keys.find((key) => formatOf(objectsIn(holder[key])));
}

/** An entry may have a role and still hold a conversation, as when each line is one agent's. A reply's `output` is its own. */
function holdsConversation(value: unknown): boolean {
  return Array.isArray(value) || (isObject(value) && !['output', 'input', undefined].includes(listIn(value)));
}

function searchList(list: unknown[], holder: JsonObject | undefined): Findings {
  const entries = objectsIn(list).filter((entry) => !holdsConversation(entry));
  const format = formatOf(entries);
  const taken = new Set<unknown>(format ? entries : []);
  const findings: Findings = { found: format ? [{ list, entries, format, holder }] : [], unread: [] };
  for (const member of list.filter((each) => !taken.has(each))) {
    const { found, unread } = search(member);
    for (const each of found) findings.found.push(each);
    if (found.length === 0) findings.unread.push({ what: 'an entry that holds no messages', entry: member });
    else for (const { what } of unread) findings.unread.push({ what, entry: member });
  }
  return findings;
}

function search(value: unknown): Findings {
  if (Array.isArray(value)) return searchList(value, undefined);
  if (!isObject(value)) return { found: [], unread: [] };
  const key = listIn(value);
  const inner = key
    ? [searchList(value[key] as unknown[], value), search(value.subagent_trajectories)]
    : Object.values(value).map((member) => (Array.isArray(member) ? searchList(member, value) : search(member)));
  const fruitful = inner.filter(({ found }) => found.length > 0);
  return { found: fruitful.flatMap(({ found }) => found), unread: fruitful.flatMap(({ unread }) => unread) };
}

/** A file of one line that is a message is a conversation of one. */
export function findConversations(file: TranscriptFile): Findings & { isOneMessage: boolean } {
  const { name, value } = file;
  const isOneMessage = isObject(value) && !listIn(value) && formatOf([value]) !== undefined;
  const findings = search(isOneMessage ? [value] : value);
  if (findings.found.length === 0)
    throw new InputError(
      `${name} holds no messages in a format that Backfire reads. "backfire audit --help" lists them.`,
    );
  return { ...findings, isOneMessage };
}

export interface Unread {
  file: string;
  what: string;
  count: number;
  /** Of the first, in JSON Lines. */
  line?: number;
}

export interface FileOptions extends ReadOptions {
  /** The plug-ins' formats, which are asked first. */
  catalog?: { formats: readonly TranscriptFormat[] };
}

/** The file as lists of messages, if it is of a format that keeps none. */
export function converted(
  file: TranscriptFile,
  { catalog }: FileOptions,
): { value: unknown; name: string } | undefined {
  for (const format of [...(catalog?.formats ?? []), spans]) {
    try {
      const value = format.read(file.value);
      if (value) return { value, name: format.name };
    } catch (error) {
      throw new InputError(`${file.name} cannot be read as ${format.name}: ${messageOf(error)}`);
    }
  }
  return undefined;
}

function listsIn(
  file: TranscriptFile,
  options: FileOptions,
): { lists: Joined<ReadList>[]; unread: Findings['unread'] } {
  const other = converted(file, options);
  const { found, unread } = findConversations(other ? { ...file, value: other.value } : file);
  const joiner = new RequestJoiner<ReadList>();
  for (const each of found) {
    const list = readList(each);
    joiner.add(other ? { ...list, format: { ...list.format, name: other.name } } : list);
  }
  return { lists: [...joiner.conversations], unread };
}

/** It refuses a file of which it can judge nothing, so that such a file never counts as clean. */
export function conversationsIn(
  file: TranscriptFile,
  options: FileOptions,
): { conversations: NamedConversation[]; unread: Unread[] } {
  const { name, value, lineNumbers = [], brokenLines } = file;
  const { lists, unread: outside } = file.traffic ?? listsIn(file, options);
  const conversations = lists.flatMap((list, index) =>
    conversationsOfList(list, lists.length > 1 ? `${name} #${index + 1}` : name, name, options),
  );
  const lineOf = new Map(lineNumbers.map((line, index) => [(value as unknown[])[index], line]));
  const all: { what: string; entry?: unknown; line?: number }[] = [
    ...outside,
    ...conversations.flatMap(({ unread }) => unread),
  ];
  const unread: Unread[] = [...groupBy(all, ({ what }) => what)].map(([what, same]) => ({
    file: name,
    what,
    count: same.length,
    line: same[0].line ?? lineOf.get(same[0].entry),
  }));
  if (brokenLines.length > 0)
    unread.push({ file: name, what: 'a line that is not JSON', count: brokenLines.length, line: brokenLines[0] });

  const total = (count: (conversation: NamedConversation) => number): number => sum(conversations.map(count));
  const strays = total((each) => each.strays);
  const known = unread.length > 0 ? ` Not understood: ${listInWords(unread.slice(0, 3).map(({ what }) => what))}.` : '';
  if (total(({ calls }) => calls.length) === 0 && strays > 0)
    throw new InputError(`${name} has ${plural(strays, 'tool result')} and no call that Backfire can read.${known}`);
  if (total(({ parts, builtIn }) => parts.length + builtIn) === 0)
    throw new InputError(`${name} holds no message that Backfire can read.${known}`);
  return { conversations, unread };
}
