/** A conversation step by step, with what the audit found of each call. A replay shows this. */
import { type AgentCall, type ConversationPart, hasFailed } from '../../agents/conversation.ts';
import { callText } from '../../agents/identity.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { printable } from '../../core/text.ts';
import type { ConversationAudit, FailedCall } from './counts.ts';
import type { Loop } from './loops.ts';

export interface CallMoment {
  kind: 'call';
  call: AgentCall;
  /** Its place among the conversation's calls, from 1. */
  number: number;
  failure?: FailedCall;
  /** The loop in which it goes round again. */
  loop?: Loop;
}

/** A note says what a proxy did. */
export type Moment = Extract<ConversationPart, { kind: 'text' }> | CallMoment | { kind: 'note'; text: string };

export interface Timeline extends NamedConversation {
  moments: Moment[];
}

/** The audit is made first, so that `conversation` may have its secrets masked. */
export function timelineOf(conversation: NamedConversation, { failures, loops }: ConversationAudit): Timeline {
  const failureAt = new Map(failures.map((failure) => [failure.call, failure]));
  const loopAt = new Map<number, Loop>();
  for (const loop of loops) for (const number of loop.repeated) loopAt.set(number, loop);
  let number = 0;
  const moments = conversation.parts.map((part): Moment => {
    if (part.kind === 'text') return part;
    number++;
    return { kind: 'call', call: part, number, failure: failureAt.get(number), loop: loopAt.get(number) };
  });
  for (const { after, text } of conversation.notes.toReversed()) moments.splice(after, 0, { kind: 'note', text });
  return { ...conversation, moments };
}

export type CallStatus = 'worked' | 'failed' | 'repeat' | 'loop' | 'in doubt' | 'rejected' | 'cancelled' | 'no result';

export function verdictOf({ call, failure, loop }: CallMoment): CallStatus {
  if (hasFailed(call)) return failure?.repeat ? 'repeat' : 'failed';
  if (call.outcome === 'rejected' || call.outcome === 'cancelled') return call.outcome;
  if (call.outcome === 'unknown') return 'no result';
  if (loop) return 'loop';
  return call.outcome === 'doubtful' ? 'in doubt' : 'worked';
}

const OPENINGS: Record<CallStatus, string> = {
  worked: 'worked.',
  failed: 'failed.',
  repeat: 'had failed before, and failed again.',
  loop: 'worked, and got the same answer as before.',
  'in doubt': 'may have failed, or its result may only quote an error. It counts as no failure.',
  rejected: 'was rejected by the user, which is no failure.',
  cancelled: 'was cancelled, which is no failure.',
  'no result': 'has no recorded result, so it is not judged.',
};

export function explainCall(moment: CallMoment): string[] {
  const { number, failure, loop } = moment;
  const sentences = [`Call ${number} ${OPENINGS[verdictOf(moment)]}`];
  if (failure?.refused) sentences.push('The guard did not let it run.');
  if (failure?.wasted) sentences.push('Nothing had changed since the last try.');
  if (loop) sentences.push(`It is in a loop that began at call ${loop.first}, and goes round ${loop.times} times.`);
  if (failure?.evidence === 'inferred' && !failure.refused)
    sentences.push('The failure is inferred from its exit code or its text.');
  return sentences;
}

/** The start of a text, on one line. */
export function lineOf(text: string, length: number): string {
  const line = text
    .slice(0, 4 * length)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > length || text.length > 4 * length ? `${line.slice(0, length - 1)}…` : line;
}

const PLAIN_LENGTH = 200;

export function narrateMoment(moment: Moment): string {
  if (moment.kind === 'text') return printable(`${moment.role}: ${lineOf(moment.text, PLAIN_LENGTH)}`);
  if (moment.kind === 'note') return printable(`proxy: ${lineOf(moment.text, 2 * PLAIN_LENGTH)}`);
  const { call } = moment;
  const result = call.result ? [`  → ${lineOf(call.result.text, PLAIN_LENGTH)}`] : [];
  return [lineOf(callText(call), PLAIN_LENGTH), ...result, `  ${explainCall(moment).join(' ')}`]
    .map((line) => printable(line))
    .join('\n');
}

export function momentAsJson(moment: Moment): object {
  if (moment.kind === 'text') return { type: 'text', role: moment.role, text: moment.text };
  if (moment.kind === 'note') return { type: 'proxy', text: moment.text };
  const { call, number, loop } = moment;
  return {
    type: 'call',
    call: number,
    tool: call.name,
    arguments: call.arguments,
    result: call.result?.text,
    verdict: verdictOf(moment),
    loop: loop?.kind,
  };
}
