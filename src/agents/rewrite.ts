/** An agent's transcript as a harness would keep it, still valid for its API. */

import type { AnyHarness, Attempt, Start } from '../../harnesses/harness.ts';
import { say, wordingFor } from '../../transcripts/wording.ts';
import { type MaybeAsync, whenReady } from '../core/maybe-async.ts';
import { type Edit, type Item, textOf } from './apis/api.ts';
import { type Conversation, hasFailed, type ReadOptions, readConversation, type ToolCall } from './conversation.ts';
import { describeFailure } from './failure.ts';
import { type Fate, fatesOf } from './fates.ts';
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

function attemptsOf(calls: ToolCall[]): Attempt[] {
  let failures = 0;
  return calls.map((call) =>
    hasFailed(call)
      ? failedAttempt(call, ++failures)
      : { action: callText(call), observation: call.result?.text ?? '' },
  );
}

function startOf({ steps }: Conversation): Start {
  const first = (role: string): string => {
    const step = steps.find((each) => each.kind === 'text' && each.role === role);
    return step?.kind === 'text' ? step.text : '';
  };
  return { system: first('system'), task: first('user') };
}

/**
 * The harness sees the whole history, and only what it makes of the failures is applied. A call with no result is
 * dropped, since the APIs refuse it. A result with no call stays: its call may be in a response that the server keeps.
 */
export function rewriteMessages(messages: Item[], harness: AnyHarness, options?: ReadOptions): MaybeAsync<Item[]> {
  const conversation = readConversation(messages, options);
  const answered = conversation.calls.filter(({ result }) => result);
  const attempts = attemptsOf(answered);
  return whenReady(harness.keep(attempts, startOf(conversation)), (turns) => {
    const fates = fatesOf(attempts, turns);
    const kept = withFates(messages, conversation, new Map(answered.map((call, index) => [call, fates[index]])));
    return harness.instructs ? withInstruction(kept) : kept;
  });
}

function withFates(messages: Item[], { api, calls, steps }: Conversation, fates: Map<ToolCall, Fate>): Item[] {
  const edits = new Map<Item, Edit>();
  for (const call of calls) {
    if (!call.result) edits.set(call.source, { drop: true });
    if (!call.result || !hasFailed(call)) continue;
    const fate = fates.get(call) as Fate;
    const said = fate.said.join('\n');
    if (!fate.kept) edits.set(call.source, { drop: true }).set(call.result.source, { drop: true, note: said });
    else if (said !== call.result.text) edits.set(call.result.source, { drop: false, text: said });
  }
  const edited = api.edit(messages, edits);
  // Words that led up to a dropped call must not end the transcript: they would be taken for the start of a reply.
  const end =
    messages.at(-1)?.role === 'assistant' && steps.at(-1)?.kind === 'text'
      ? edited.length
      : edited.findLastIndex(({ role, type }) => role !== 'assistant' && type !== 'reasoning') + 1;
  return edits.size > 0 ? edited.slice(0, end) : edited;
}
