/** An agent's transcript as a harness would keep it, still valid for its API. */
import type { Attempt, Harness } from '../../harnesses/harness.ts';
import { say, wordingFor } from '../../transcripts/wording.ts';
import { type Edit, type Item, textOf } from './apis/api.ts';
import { hasFailed, type ReadOptions, readConversation, type ToolCall } from './conversation.ts';
import { describeFailure } from './failure.ts';
import { callText } from './identity.ts';

const wording = wordingFor([], 'chat');

const INSTRUCTION = say(wording, 'items.instruction');

/** `number` counts the conversation's failures, from 1. */
export function failedAttempt(call: ToolCall, number: number): Required<Attempt> {
  const [action, observation] = [callText(call), call.result?.text ?? ''];
  const abstract = say(wording, 'items.abstract', { number, description: describeFailure(call.name, observation) });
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
function withInstruction(messages: Item[]): Item[] {
  const place = [['system', 'developer'], ['user']]
    .map((roles) => messages.findIndex(({ role }) => roles.includes(`${role}`)))
    .find((index) => index >= 0);
  if (place === undefined) return [...messages, { role: 'user', content: INSTRUCTION }];
  return messages.with(place, { ...messages[place], content: instructed(messages[place].content) });
}

/**
 * The harness judges each failure alone. A call with no result is dropped, since the APIs refuse it. A result with no
 * call stays: its call may be in a response that the server keeps.
 */
export function rewriteMessages(messages: Item[], harness: Harness, options?: ReadOptions): Item[] {
  const { api, calls, steps } = readConversation(messages, options);
  const edits = new Map<Item, Edit>();
  let failures = 0;
  for (const call of calls) {
    if (!call.result) edits.set(call.source, { drop: true });
    if (!call.result || !hasFailed(call)) continue;
    const turns = harness.keep([failedAttempt(call, ++failures)]);
    const said = turns
      .filter(({ kind }) => kind !== 'action')
      .map(({ text }) => text)
      .join('\n');
    if (!turns.some(({ kind }) => kind === 'action'))
      edits.set(call.source, { drop: true }).set(call.result.source, { drop: true, note: said });
    else if (said !== call.result.text) edits.set(call.result.source, { drop: false, text: said });
  }
  const edited = api.edit(messages, edits);
  // Words that led up to a dropped call must not end the transcript: they would be taken for the start of a reply.
  const end =
    messages.at(-1)?.role === 'assistant' && steps.at(-1)?.kind === 'text'
      ? edited.length
      : edited.findLastIndex(({ role, type }) => role !== 'assistant' && type !== 'reasoning') + 1;
  const kept = edits.size > 0 ? edited.slice(0, end) : edited;
  return harness.instructs ? withInstruction(kept) : kept;
}
