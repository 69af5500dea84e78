/** An agent's transcript as a harness would keep it, still valid for its API. */

import { editsOf, type Harness } from '../../harnesses/harness.ts';
import { type Consumer, checkCanApply } from '../../harnesses/needs.ts';
import { callFailure } from '../../transcripts/calls.ts';
import type { Start, Step, Turn } from '../../transcripts/history.ts';
import { say } from '../../transcripts/say.ts';
import { wordingFor } from '../../transcripts/wording.ts';
import { InputError } from '../core/errors.ts';
import { commonPrefix } from '../core/lists.ts';
import { type MaybeAsync, whenReady } from '../core/maybe-async.ts';
import { listInWords } from '../core/text.ts';
import {
  type AgentCall,
  type Conversation,
  conversationsOf,
  formatOf,
  hasFailed,
  piecesOf,
  type ReadOptions,
} from './conversation.ts';
import { withoutEchoes } from './echoes.ts';
import { describeFailure, toolName } from './failure.ts';
import { openaiChat } from './formats/chat.ts';
import { type AgentFormat, type Edit, textOf } from './formats/format.ts';
import { agentFormats } from './formats/index.ts';
import { callText } from './identity.ts';
import { type JsonObject, objectsIn } from './json.ts';

const wording = wordingFor([], 'chat');

const INSTRUCTION = say(wording, 'items.instruction');

/** `number` counts the conversation's failures, from 1. */
export function failedAttempt(
  call: AgentCall,
  number: number,
): { action: string; observation: string; failure: Record<'abstract' | 'echo', string> } {
  const action = callText(call);
  const observation = call.result?.text ?? '';
  const own = withoutEchoes(observation, call.arguments);
  const description = /\p{L}/u.test(own) ? `${toolName(call.name)}: ${own}` : describeFailure(call.name, observation);
  const abstract = say(wording, 'items.abstract', { number, description });
  return {
    action,
    observation,
    failure: { abstract, echo: say(wording, 'items.echo', { error: observation, call: action }) },
  };
}

/** A system prompt, as text or as parts, with the do-not-repeat line once. */
export function instructed(content: unknown): unknown {
  if (textOf(content).includes(INSTRUCTION)) return content;
  return Array.isArray(content)
    ? [...content, { type: content[0]?.type === 'input_text' ? 'input_text' : 'text', text: INSTRUCTION }]
    : [content, INSTRUCTION].filter(Boolean).join('\n');
}

/** With no system message it joins the first user turn, which every API takes. */
function withInstruction(messages: JsonObject[]): JsonObject[] {
  const place = [['system', 'developer'], ['user']]
    .map((roles) => messages.findIndex(({ role }) => roles.includes(`${role}`)))
    .find((index) => index >= 0);
  if (place === undefined) return [...messages, { role: 'user', content: INSTRUCTION }];
  const content = instructed(messages[place].content);
  return content === messages[place].content ? messages : messages.with(place, { ...messages[place], content });
}

/** Some agents pass on what the user has said inside a tool's result. */
const USERS_WORDS = /\buser(['’]s)? (has )?(said|says|wrote|replied|responded|answered|sent|feedback|message)\b/i;

/** A failure that holds the user's words is kept as it is, like a success. */
const isRewritten = (call: AgentCall): boolean => hasFailed(call) && !USERS_WORDS.test(call.result?.text ?? '');

function stepsOf(calls: AgentCall[]): Step[] {
  let number = 0;
  return calls.map((call, index) => {
    const step = { id: index + 1, action: callText(call), result: call.result?.text ?? '' };
    if (!isRewritten(call)) return step;
    const { failure } = failedAttempt(call, ++number);
    return { ...step, failure: callFailure({ call: step.action, number, error: step.result, ...failure }, wording) };
  });
}

const IN_A_REWRITE: Consumer = { where: 'in a rewrite', offers: [], wording: {} };

function startOf({ parts }: Conversation): Start {
  const first = (role: string): string => {
    const step = parts.find((each) => each.kind === 'text' && each.role === role);
    return step?.kind === 'text' ? step.text : '';
  };
  return { system: first('system'), task: first('user'), instruction: INSTRUCTION };
}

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

/**
 * The harness sees the whole history, and only what it makes of the failures is applied. A call with no result is
 * dropped, since the APIs refuse it. A result with no call stays: its call may be in a response that the server keeps.
 * `hasNewSystem` says that a system prompt outside the messages has been changed.
 */
export function rewriteMessages(
  messages: JsonObject[],
  harness: Harness,
  options: ReadOptions & { hasNewSystem?: boolean; holder?: JsonObject } = {},
): MaybeAsync<JsonObject[]> {
  const format = formatOf(messages) ?? openaiChat;
  editorOf(format);
  checkCanApply(harness, IN_A_REWRITE);
  const [conversation] = conversationsOf(piecesOf(messages, format, options.holder), format, options);
  const { calls, unread } = conversation;
  if (calls.length === 0 && conversation.strays > 0 && unread.length > 0)
    throw new InputError(
      `these messages cannot be rewritten: they hold tool results, and ${unread[0].what} is not understood.`,
    );
  const answered = calls.filter(({ result }) => result);
  return whenReady(editsOf(harness, { start: startOf(conversation), steps: stepsOf(answered) }), (edits) => {
    const traces = new Map(answered.map((call, index) => [call, edits?.steps.get(index + 1) ?? []]));
    const kept = withTraces(messages, conversation, traces);
    return withoutStaleThoughts(
      format,
      options.hasNewSystem ? [] : messages,
      harness.instructs ? withInstruction(kept) : kept,
    );
  });
}

function withTraces(
  messages: JsonObject[],
  { format, calls, parts }: Conversation,
  traces: Map<AgentCall, Turn[]>,
): JsonObject[] {
  const edits = new Map<JsonObject, Edit>();
  for (const call of calls) {
    if (!call.result && !call.mayBeAnswered) edits.set(call.source, { drop: true });
    if (!call.result || !isRewritten(call)) continue;
    const turns = traces.get(call) ?? [];
    const said = turns.flatMap(({ kind, text }) => (kind === 'action' ? [] : [text])).join('\n');
    if (!turns.some(({ kind }) => kind === 'action'))
      edits.set(call.source, { drop: true }).set(call.result.source, { drop: true, note: said });
    else if (said !== call.result.text) edits.set(call.result.source, { drop: false, text: said });
  }
  const edited = editorOf(format)(messages, edits);
  // Words that led up to a dropped call must not end the transcript: they would be taken for the start of a reply.
  if (edits.size === 0 || (messages.at(-1)?.role === 'assistant' && parts.at(-1)?.kind === 'text')) return edited;
  const isOnlyWords = (message: JsonObject): boolean =>
    (message.role === 'assistant' || message.type === 'reasoning') &&
    format.read([message]).every(({ kind }) => kind === 'text');
  return edited.slice(0, edited.findLastIndex((message) => !isOnlyWords(message)) + 1);
}
