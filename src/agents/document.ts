/** The conversations in a file, wherever it keeps them, and an account of all in it that no reader took. */

import { InputError, messageOf } from '../core/errors.ts';
import { groupBy, sum } from '../core/lists.ts';
import type { Tool } from '../core/message.ts';
import { listInWords, plural } from '../core/text.ts';
import type { TranscriptFormat } from '../core/transcript-format.ts';
import { type Conversation, conversationsOf, formatOf, piecesOf, type ReadOptions } from './conversation.ts';
import type { TranscriptFile } from './files.ts';
import { type AgentFormat, textOf } from './formats/format.ts';
import { asText, isObject, type JsonObject, objectOrEmpty, objectsIn } from './json.ts';
import { joinRequests, type Request } from './requests.ts';
import { spans } from './spans.ts';
import { toolsIn } from './tools.ts';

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

/** Where a request keeps a system prompt that is not one of its messages. */
export const SYSTEMS = ['system', 'instructions', 'systemInstruction', 'system_instruction'];

/** One list of messages, or of a log's lines. */
export interface MessageList {
  /** The very list that the file holds. */
  list: unknown[];
  entries: JsonObject[];
  format: AgentFormat;
  holder?: JsonObject;
}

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

export interface NamedConversation extends Conversation {
  label: string;
  /** Runs of one task are not independent. */
  task: string;
  /** What the run scored, where the file says. */
  reward?: number;
  tools: Tool[];
}

export interface Unread {
  file: string;
  what: string;
  count: number;
  /** Of the first, in JSON Lines. */
  line?: number;
}

/** Inspect marks a correct, a partly correct and an incorrect answer with a letter. */
const GRADES = new Map<unknown, number>([
  ['C', 1],
  ['P', 0.5],
  ['I', 0],
  ['N', 0],
]);

function rewardOf(holder: JsonObject): number | undefined {
  const [score] = Object.values(objectOrEmpty(holder.scores));
  const value =
    holder.reward ?? objectOrEmpty(holder.reward_info).reward ?? holder.resolved ?? objectOrEmpty(score).value;
  return typeof value === 'number' || typeof value === 'boolean' ? Number(value) : GRADES.get(value);
}

const taskOf = (holder: JsonObject): unknown =>
  holder.task_id ?? holder.instance_id ?? ('epoch' in holder ? holder.id : undefined);

type ReadList = Request & Pick<MessageList, 'format'> & { holder: JsonObject };

/** A request's reply, where the file keeps it beside the request. */
function replyIn({ list, holder = {} }: MessageList): JsonObject[] {
  const output = holder.output === list ? [] : objectsIn([holder.output].flat());
  const choice = objectOrEmpty(objectsIn(holder.choices ?? objectOrEmpty(holder.response).choices)[0]).message;
  return [...(formatOf(output) ? output : []), ...objectsIn([choice])];
}

const systemIn = (holder: JsonObject): string | undefined =>
  SYSTEMS.map((field) => textOf(objectOrEmpty(holder[field]).parts ?? holder[field])).find(Boolean);

function* readLists(lists: MessageList[]): Generator<ReadList> {
  for (const each of lists) {
    const { entries, holder = {} } = each;
    const reply = replyIn(each);
    const format = reply.length > 0 ? (formatOf([...entries, ...reply]) ?? each.format) : each.format;
    const pieces = piecesOf(entries, format, holder);
    const isRun = (rewardOf(holder) ?? taskOf(holder)) !== undefined;
    const model = holder.model ?? holder.modelId;
    const system = systemIn(holder) ?? (pieces[0]?.kind === 'text' ? pieces[0].text : '');
    // A request ends before the model's reply.
    const last = pieces.at(-1);
    const isRequest = model !== undefined && !(last?.kind === 'text' && last.role === 'assistant');
    const kind = isRun ? 'run' : isRequest ? 'request' : 'list';
    yield {
      pieces,
      reply: piecesOf(reply, format, holder),
      kind,
      setting: `${asText(model)} ${system}`,
      format,
      holder,
    };
  }
}

function labelledIn(list: ReadList, label: string, file: string, options: ReadOptions): NamedConversation[] {
  const { pieces, reply, format, holder } = list;
  const system = systemIn(holder);
  const id = taskOf(holder);
  return conversationsOf([...pieces, ...reply], format, options).map((conversation) => ({
    ...conversation,
    parts: system ? [{ kind: 'text', role: 'system', text: system }, ...conversation.parts] : conversation.parts,
    label: conversation.thread ? `${label} (${conversation.thread})` : label,
    task: id === undefined ? label : `${file} ${asText(id)}`,
    reward: rewardOf(holder),
    tools: toolsIn(holder),
  }));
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

/** It refuses a file of which it can judge nothing, so that such a file never counts as clean. */
export function conversationsIn(
  file: TranscriptFile,
  options: FileOptions,
): { conversations: NamedConversation[]; unread: Unread[] } {
  const { name, value, lineNumbers = [], brokenLines } = file;
  const other = converted(file, options);
  const findings = findConversations(other ? { ...file, value: other.value } : file);
  const whole = joinRequests(readLists(findings.found));
  if (other) for (const list of whole) list.format = { ...list.format, name: other.name };
  const conversations = whole.flatMap((found, index) =>
    labelledIn(found, whole.length > 1 ? `${name} #${index + 1}` : name, name, options),
  );
  const lineOf = new Map(lineNumbers.map((line, index) => [(value as unknown[])[index], line]));
  const all = [...findings.unread, ...conversations.flatMap(({ unread }) => unread)];
  const unread: Unread[] = [...groupBy(all, ({ what }) => what)].map(([what, same]) => ({
    file: name,
    what,
    count: same.length,
    line: lineOf.get(same[0].entry),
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
