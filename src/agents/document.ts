/** The conversations in a file, wherever it keeps them, and an account of all in it that no reader took. */

import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../core/errors.ts';
import { groupBy, sum } from '../core/lists.ts';
import { listInWords, plural } from '../core/text.ts';
import { type Conversation, formatOf, type ReadOptions, readConversations } from './conversation.ts';
import type { TranscriptFile } from './files.ts';
import { type AgentFormat, textOf } from './formats/format.ts';
import { asText, isObject, type JsonObject, objectOrEmpty, objectsIn } from './json.ts';

/** Where an object has several lists of messages, the first of these is the conversation. Letter case does not matter. */
const LISTS = ['messages', 'history', 'traj', 'steps', 'contents', 'conversation', 'input', 'items', 'output', 'data'];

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

export function optionsFor({ holder }: MessageList, options: ReadOptions): ReadOptions {
  return { ...options, attachments: isObject(holder?.attachments) ? holder.attachments : undefined };
}

export interface NamedConversation extends Conversation {
  label: string;
  /** Runs of one task are not independent. */
  task: string;
  /** What the run scored, where the file says. */
  reward?: number;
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

/** A request's reply, where the file keeps it beside the request, is the end of the same conversation. */
function withReply({ entries, list, holder = {} }: MessageList): JsonObject[] {
  const output = holder.output === list ? [] : objectsIn(holder.output);
  const choice = objectOrEmpty(objectsIn(holder.choices ?? objectOrEmpty(holder.response).choices)[0]).message;
  return [...entries, ...(formatOf(output) ? output : []), ...objectsIn([choice])];
}

function labelledIn(found: MessageList, label: string, file: string, options: ReadOptions): NamedConversation[] {
  const holder = found.holder ?? {};
  const entries = withReply(found);
  const system = SYSTEMS.map((field) => textOf(objectOrEmpty(holder[field]).parts ?? holder[field])).find(Boolean);
  const id = holder.task_id ?? holder.instance_id ?? ('epoch' in holder ? holder.id : undefined);
  return readConversations(entries, formatOf(entries) ?? found.format, optionsFor(found, options)).map(
    (conversation) => ({
      ...conversation,
      steps: system ? [{ kind: 'text', role: 'system', text: system }, ...conversation.steps] : conversation.steps,
      label: conversation.thread ? `${label} (${conversation.thread})` : label,
      task: id === undefined ? label : `${file} ${asText(id)}`,
      reward: rewardOf(holder),
    }),
  );
}

/** A log of requests holds the same conversation again and again, a little longer each time. */
function goesOnIn({ entries, holder = {} }: MessageList, next: MessageList | undefined): boolean {
  if (!next || rewardOf(holder) !== undefined || next.entries.length <= entries.length) return false;
  return isDeepStrictEqual(entries, next.entries.slice(0, entries.length));
}

/** It refuses a file of which it can judge nothing, so that such a file never counts as clean. */
export function conversationsIn(
  file: TranscriptFile,
  options: ReadOptions,
): { conversations: NamedConversation[]; unread: Unread[] } {
  const { name, value, lineNumbers = [], brokenLines } = file;
  const findings = findConversations(file);
  const whole = findings.found.filter((found, index) => !goesOnIn(found, findings.found[index + 1]));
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
  if (total(({ steps, builtIn }) => steps.length + builtIn) === 0)
    throw new InputError(`${name} holds no message that Backfire can read.${known}`);
  return { conversations, unread };
}
