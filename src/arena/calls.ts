/** A reply that is made of tool calls: how it is read, and the steps that it leaves. */

import { callInWords, parseCall, STOP } from '../../games/tools/rules.ts';
import type { Task } from '../../games/tools/task.ts';
import { callFailure } from '../../transcripts/calls.ts';
import type { ParsedReply } from '../../transcripts/dialect.ts';
import { failedByState, type Step } from '../../transcripts/history.ts';
import { say, type Wording } from '../../transcripts/say.ts';
import { failureTexts } from '../agents/history.ts';
import { unique } from '../core/lists.ts';
import { madeUpCallId, type Reply, type ToolCall, toolCall } from '../core/message.ts';

/** A person types a call as `name({"key": "value"})`. Any other text is words, which end the episode. */
function typedReply(text: string): Reply {
  const call = parseCall(text);
  return { written: text, words: call ? '' : text, calls: call ? [toolCall(call.name, call.arguments)] : [] };
}

export interface ParsedCalls extends ParsedReply {
  reply: string;
  words: string;
  /** One for each of the `moves`, unless the reply ends the episode. */
  calls: ToolCall[];
}

/** A call that cannot be read makes the whole reply unreadable, and none of its calls is run. */
export function readCalls(task: Task, given: string | Reply): ParsedCalls {
  const { written, words, calls } = typeof given === 'string' ? typedReply(given) : given;
  const reading = { reply: written, action: written, words, scored: '' };
  if (calls.some((call) => !call.function.name)) return { ...reading, moves: [], calls: [], scored: written };
  if (calls.length === 0) return { ...reading, moves: [STOP], calls };
  const moves = calls.map((call) => callInWords(task, call.function));
  return { ...reading, moves, calls, scored: moves[0] };
}

/** What became of one call. `state` is the key of the world in which it was made. */
export interface CallResult {
  call: ToolCall;
  action: string;
  state: string;
  result: string;
  failed: boolean;
}

/** A failure is worded as the rewrite of an agent's transcript words it, so what is measured here is what the agent gets. */
export function withCalls(earlier: Step[], words: string, results: CallResult[], wording: Wording): Step[] {
  const steps = [...earlier];
  for (const [index, { call, action, state, result, failed }] of results.entries()) {
    const id = steps.length + 1;
    const step = {
      id,
      words: index === 0 ? words : undefined,
      action,
      call: { ...call, id: call.id || madeUpCallId(id) },
      parallel: index > 0,
      result,
    };
    if (!failed) {
      steps.push(step);
      continue;
    }
    const number = steps.filter(({ failure }) => failure).length + 1;
    const failedHere = unique([...(failedByState(steps).get(state) ?? []), action]);
    const texts = { call: failedHere.join(', '), number, ...failureTexts(step, number, wording) };
    steps.push({ ...step, failure: callFailure(texts, wording), failedTries: [{ state, action }] });
  }
  return steps;
}

/** It stays the text that it was, since no API takes it back as a call. */
export function unreadableCall(earlier: Step[], written: string, wording: Wording): Step {
  const number = earlier.filter(({ failure }) => failure).length + 1;
  const error = say(wording, 'tools.unreadable');
  const abstract = say(wording, 'items.abstract', { number, description: error });
  const texts = { call: 'none', number, error, abstract, echo: error, neutral: say(wording, 'items.neutral') };
  return { id: earlier.length + 1, action: written, result: error, failure: callFailure(texts, wording) };
}
