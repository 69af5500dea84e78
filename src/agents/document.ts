/** A transcript file: the conversations in it, and how to write it back with other messages. */

import { z } from 'zod';
import type { AnyHarness } from '../../harnesses/harness.ts';
import { at, InputError } from '../core/errors.ts';
import { parseJson, parseJsonLines } from '../core/files.ts';
import type { MaybeAsync } from '../core/maybe-async.ts';
import { type Item, isItem, itemsIn, textOf } from './apis/api.ts';
import { type Conversation, type ReadOptions, readConversation } from './conversation.ts';
import { markLongIntegers, restoreLongIntegers } from './integers.ts';
import { instructed, rewriteMessages } from './rewrite.ts';

const LISTS = ['messages', 'input', 'items', 'output', 'data'];
/** Where a request keeps a system prompt that is not one of its messages. */
const SYSTEMS = ['system', 'instructions'];

const isMessage = (value: unknown): boolean =>
  isItem(value) &&
  (typeof value.role === 'string' || /^(message|reasoning|item_reference)$|_call(_output)?$/.test(`${value.type}`));

type Visit = (messages: Item[], holder: Item | undefined) => { messages: Item[]; holder?: Item };

/** Shows each conversation in a value to `visit`, and gives the value with what that returns. */
function mapConversations(value: unknown, visit: Visit): unknown {
  if (Array.isArray(value)) {
    if (!value.some(isMessage)) return value.map((member) => mapConversations(member, visit));
    if (!value.every(isItem))
      throw new InputError(
        `entry ${value.findIndex((each) => !isItem(each)) + 1} of a list of messages is not a message.`,
      );
    return visit(value, undefined).messages;
  }
  if (!isItem(value)) return value;
  if (Array.isArray(value.samples)) return { ...value, samples: mapConversations(value.samples, visit) };
  const list = LISTS.find((name) => itemsIn(value[name]).some(isMessage));
  if (!list) return value;
  const { messages, holder = value } = visit(itemsIn(value[list]), value);
  return { ...holder, [list]: messages };
}

export interface TranscriptFile {
  name: string;
  value: unknown;
  /** Whether it is JSON Lines, whose lines are then the entries of `value`. */
  lines: boolean;
}

export function parseTranscript(given: string, name: string): TranscriptFile {
  const text = markLongIntegers(given);
  if (!text.trim()) throw new InputError(`${name} is empty.`);
  const rows = text.trim().split(/[\r\n]+/);
  const isWhole = (row: string): boolean => /^\s*(\{.*\}|\[.*\])\s*$/s.test(row);
  // One line that is a message is a conversation of one; any other single value is a JSON file.
  if (rows.length > 1 && isWhole(rows[0]))
    return { name, lines: true, value: parseJsonLines(text, name, z.unknown()).map(({ value }) => value) };
  const value = at(name, () => parseJson(text));
  return isMessage(value) ? { name, lines: true, value: [value] } : { name, lines: false, value };
}

function eachConversation({ name, value }: TranscriptFile, visit: Visit): unknown {
  let count = 0;
  const mapped = at(name, () =>
    mapConversations(value, (messages, holder) => {
      count++;
      return visit(messages, holder);
    }),
  );
  if (count > 0) return mapped;
  throw new InputError(
    `${name} holds no messages. Backfire reads OpenAI chat messages and Responses items, Anthropic messages and Inspect's JSON logs.`,
  );
}

const optionsFor = (holder: Item | undefined, options: ReadOptions): ReadOptions => ({
  ...options,
  attachments: isItem(holder?.attachments) ? holder.attachments : undefined,
});

export function conversationsIn(file: TranscriptFile, options: ReadOptions): (Conversation & { label: string })[] {
  const found: Conversation[] = [];
  eachConversation(file, (messages, holder) => {
    const conversation = readConversation(messages, optionsFor(holder, options));
    const system = SYSTEMS.map((field) => textOf(holder?.[field])).find(Boolean);
    found.push({
      ...conversation,
      steps: [...(system ? [{ kind: 'text', role: 'system', text: system } as const] : []), ...conversation.steps],
    });
    return { messages };
  });
  return found.map((conversation, index) => ({
    ...conversation,
    label: found.length > 1 ? `${file.name} #${index + 1}` : file.name,
  }));
}

/** The JSON texts to print: one for each line of JSON Lines, or else the one. */
export async function rewriteFile(file: TranscriptFile, harness: AnyHarness, options: ReadOptions): Promise<string[]> {
  const systemOf = (holder?: Item): string | undefined =>
    harness.instructs ? SYSTEMS.find((field) => holder?.[field]) : undefined;
  const pending: MaybeAsync<Item[]>[] = [];
  eachConversation(file, (messages, holder) => {
    const keeper = systemOf(holder) ? { ...harness, instructs: false } : harness;
    pending.push(rewriteMessages(messages, keeper, optionsFor(holder, options)));
    return { messages };
  });
  const rewritten = (await Promise.all(pending)).values();
  const value = eachConversation(file, (_, holder) => {
    const system = systemOf(holder);
    return {
      messages: rewritten.next().value as Item[],
      holder: system ? { ...holder, [system]: instructed(holder?.[system]) } : holder,
    };
  });
  return (file.lines ? (value as unknown[]) : [value]).map((each) => restoreLongIntegers(JSON.stringify(each)));
}
