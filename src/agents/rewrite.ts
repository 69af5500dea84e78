/** An agent's transcript as a harness would keep it, still valid for its API. */

import { constrainsDecoder, editsOf, type Harness } from '../../harnesses/harness.ts';
import { checkCanApply } from '../../harnesses/needs.ts';
import { nativeTraces } from '../../transcripts/calls.ts';
import type { Edits, Step } from '../../transcripts/history.ts';
import { say } from '../../transcripts/say.ts';
import { InputError } from '../core/errors.ts';
import { commonPrefix } from '../core/lists.ts';
import { type MaybeAsync, whenReady } from '../core/maybe-async.ts';
import { listInWords } from '../core/text.ts';
import { type Conversation, conversationsOf, formatOf, piecesOf, type ReadOptions } from './conversation.ts';
import { openaiChat } from './formats/chat.ts';
import { type AgentFormat, type SourceEdits, textOf } from './formats/format.ts';
import { agentFormats } from './formats/index.ts';
import { callWording, historyOf, withFailures } from './history.ts';
import { isObject, type JsonObject, objectsIn } from './json.ts';
import { SYSTEMS } from './lists.ts';

export function checkCanRewrite(harness: Harness): void {
  const where = constrainsDecoder(harness) ? "in a rewrite (the library's createGuard has a ban)" : 'in a rewrite';
  checkCanApply(harness, { where, offers: [], wording: callWording() });
}

/** A system prompt, as text or as parts, with the do-not-repeat line once. */
function instructed(content: unknown, { wording }: Harness): unknown {
  const text = say(callWording(wording), 'items.instruction');
  if (textOf(content).includes(text)) return content;
  return Array.isArray(content)
    ? [...content, { type: content[0]?.type === 'input_text' ? 'input_text' : 'text', text }]
    : [content, text].filter(Boolean).join('\n');
}

/** With no system message it joins the first user turn, which every API takes. */
function withInstruction(messages: JsonObject[], harness: Harness): JsonObject[] {
  const place = [['system', 'developer'], ['user']]
    .map((roles) => messages.findIndex(({ role }) => roles.includes(`${role}`)))
    .find((index) => index >= 0);
  if (place === undefined) return [...messages, { role: 'user', content: instructed('', harness) }];
  const content = instructed(messages[place].content, harness);
  return content === messages[place].content ? messages : messages.with(place, { ...messages[place], content });
}

/** Some agents pass on what the user has said inside a tool's result. Such a failure is kept as it is, like a success. */
const USERS_WORDS = /\buser(['’]s)? (has )?(said|says|wrote|replied|responded|answered|sent|feedback|message)\b/i;

/**
 * Anthropic binds a thinking block to all that came before it, and refuses it after anything else. So every thought
 * after the first change goes, which is what its own `drop_block` setting would do.
 */
function withoutStaleThoughts(
  { isBoundThought }: AgentFormat,
  original: JsonObject[],
  edited: JsonObject[],
): JsonObject[] {
  if (!isBoundThought) return edited;
  const firstChanged = commonPrefix(original, edited);
  return edited.flatMap((message, index) => {
    const blocks = objectsIn(message.content);
    if (index < firstChanged || !blocks.some(isBoundThought)) return [message];
    const intact = index === firstChanged ? commonPrefix(objectsIn(original[index]?.content), blocks) : 0;
    const content = blocks.filter((block, place) => place < intact || !isBoundThought(block));
    return content.length > 0 ? [{ ...message, content }] : [];
  });
}

function editorOf({ name, edit }: AgentFormat): NonNullable<AgentFormat['edit']> {
  if (edit) return edit;
  const able = agentFormats.filter((format) => format.edit).map((format) => format.name);
  throw new InputError(`the ${name} format cannot be rewritten. These can: ${listInWords(able)}.`);
}

/** The harness's edits of the failed steps, as edits of the objects that the transcript holds. */
function sourceEdits({ calls }: Conversation, steps: Step[], { steps: traces }: Edits): SourceEdits {
  const edits: SourceEdits = new Map();
  for (const call of calls) if (!call.result && !call.mayBeAnswered) edits.set(call.source, 'drop');
  for (const { id, failure } of steps) {
    const { source, result } = calls[id - 1];
    const turns = traces.get(id);
    if (!failure || !turns || !result) continue;
    const [trace] = nativeTraces(turns);
    if (!trace) edits.set(source, 'drop').set(result.source, 'drop');
    else if (trace.text !== result.text) edits.set(result.source, { text: trace.text });
    if (trace?.hidesArguments) edits.set(source, 'hide');
  }
  return edits;
}

function withEdits(messages: JsonObject[], { format, parts }: Conversation, edits: SourceEdits): JsonObject[] {
  const edited = editorOf(format)(messages, edits);
  // Words that led up to a dropped call must not end the transcript: they would be taken for the start of a reply.
  if (edits.size === 0 || (messages.at(-1)?.role === 'assistant' && parts.at(-1)?.kind === 'text')) return edited;
  const isOnlyWords = (message: JsonObject): boolean =>
    (message.role === 'assistant' || message.type === 'reasoning') &&
    format.read([message]).every(({ kind }) => kind === 'text');
  return edited.slice(0, edited.findLastIndex((message) => !isOnlyWords(message)) + 1);
}

/**
 * The harness sees the whole history, and only what it makes of the failures is applied. A call with no result is
 * dropped, since the APIs refuse it. A result with no call stays: its call may be in a response that the server keeps.
 * `hasNewSystem` says that a system prompt outside the messages has been changed.
 */
function rewriteMessages(
  messages: JsonObject[],
  harness: Harness,
  options: ReadOptions & { hasNewSystem?: boolean; holder?: JsonObject } = {},
): MaybeAsync<JsonObject[]> {
  const format = formatOf(messages) ?? openaiChat;
  editorOf(format);
  const [conversation] = conversationsOf(piecesOf(messages, format, options.holder), format, options);
  const { calls, unread } = conversation;
  if (calls.length === 0 && conversation.strays > 0 && unread.length > 0)
    throw new InputError(
      `these messages cannot be rewritten: they hold tool results, and ${unread[0].what} is not understood.`,
    );
  const wording = callWording(harness.wording);
  const { start, steps: all } = withFailures(historyOf(conversation, wording), conversation, wording);
  const steps = all.map((step) =>
    step.failure && USERS_WORDS.test(step.result) ? { ...step, failure: undefined } : step,
  );
  return whenReady(editsOf(harness, { start, steps }), (edits) => {
    if (!edits) throw new InputError(`The harness ${harness.name} keeps a text that a failed call does not have.`);
    const kept = withEdits(messages, conversation, sourceEdits(conversation, steps, edits));
    return withoutStaleThoughts(
      format,
      options.hasNewSystem ? [] : messages,
      harness.instructs ? withInstruction(kept, harness) : kept,
    );
  });
}

/** As `rewriteMessages`, for a request. `system` has its system prompt, if that is a field of its own and has changed. */
export function rewriteRequest(
  request: JsonObject,
  entries: JsonObject[],
  harness: Harness,
  options: ReadOptions,
): MaybeAsync<{ messages: JsonObject[]; system?: JsonObject }> {
  const field = harness.instructs ? SYSTEMS.find((each) => request[each]) : undefined;
  const prompt = field && instructed(request[field], harness);
  const system = field && prompt !== request[field] ? { [field]: prompt } : undefined;
  const changes = { ...options, holder: request, hasNewSystem: system !== undefined };
  const kept = rewriteMessages(entries, field ? { ...harness, instructs: false } : harness, changes);
  return whenReady(kept, (messages) => ({ messages, system }));
}

/** As `rewriteMessages`, for what a program hands to the library. */
export function rewriteList<Entry>(
  messages: readonly Entry[],
  harness: Harness,
  options: ReadOptions,
): MaybeAsync<Entry[]> {
  if (!Array.isArray(messages) || !messages.every(isObject))
    throw new InputError('A rewrite takes a list of messages, such as the "messages" of a request.');
  return rewriteMessages(messages as unknown as JsonObject[], harness, options) as MaybeAsync<Entry[]>;
}
