/** The ways in which an agent goes round in circles. Each is judged by calls and their answers alone. */
import { hasFailed, type ToolCall } from '../../agents/conversation.ts';
import type { NamedConversation } from '../../agents/document.ts';
import { withoutEchoes } from '../../agents/echoes.ts';
import { answerIdentity, callIdentity, callText } from '../../agents/identity.ts';
import { isRefusal } from '../../agents/outcome.ts';
import { groupBy, unique } from '../../core/lists.ts';

export interface LoopOptions {
  /** More tools that change nothing, and more keys that are only a label. */
  readOnly?: string[];
  ignoreKeys?: string[];
}

/** Keys that agents fill with free text about the call. */
const LABEL_KEYS = ['description', 'explanation', 'justification', 'reason', 'reasoning', 'thought'];

/** A call, as loops see it. */
export interface NumberedCall {
  call: ToolCall;
  /** Its place among the conversation's calls, from 1. */
  number: number;
  /** The call as it is, and with its labels left out. */
  identity: string;
  unlabelled: string;
  answer: string;
  /** These count what came before it: successes, those of them that may have changed something, and the user's turns. */
  successes: number;
  changes: number;
  userTurns: number;
}

/** A success changes nothing if its tool only reads, or if the same call has already given the same answer. */
export function numberedCalls(
  { steps, format }: NamedConversation,
  { readOnly = [], ignoreKeys = [] }: LoopOptions,
): NumberedCall[] {
  const harmless = new Set([...(format.readOnly ?? []), ...readOnly]);
  const answers = new Map<string, string>();
  const seen: NumberedCall[] = [];
  const counts = { successes: 0, changes: 0, userTurns: 0 };
  for (const step of steps) {
    if (step.kind === 'text') {
      counts.userTurns += Number(step.role === 'user');
      continue;
    }
    const text = step.result?.text ?? '';
    const identity = callIdentity(step, ignoreKeys);
    const unlabelled = callIdentity(step, [...LABEL_KEYS, ...ignoreKeys]);
    const last = answers.get(unlabelled);
    // The guard's refusal stands for the answer that the call last had.
    const answer = isRefusal(text) && last !== undefined ? last : answerIdentity(text);
    seen.push({ call: step, number: seen.length + 1, identity, unlabelled, answer, ...counts });
    if (step.outcome === 'rejected') counts.userTurns++;
    if (step.outcome === 'succeeded') {
      counts.successes++;
      counts.changes += Number(!harmless.has(step.name) && answer !== last);
    }
    if (step.outcome === 'succeeded' || hasFailed(step)) answers.set(unlabelled, answer);
  }
  return seen;
}

export interface Loop {
  /** One call fails in one way again and again; one error comes under changing arguments; or successes go round. */
  kind: 'repeat' | 'same-error' | 'cycle';
  conversation: string;
  tool: string;
  /** Its first call, and that call's place. */
  call: string;
  first: number;
  times: number;
  /** The places of its calls after the first time round, which got nowhere. */
  repeated: number[];
  /** Other calls between its first and its last. A success among them can be a good reason to try again. */
  callsBetween: number;
  successesBetween: number;
}

function loopOf(kind: Loop['kind'], conversation: string, members: NumberedCall[], period = 1): Loop {
  const first = members[0];
  const last = members[members.length - 1];
  return {
    kind,
    conversation,
    tool: first.call.name,
    call: callText(first.call),
    first: first.number,
    times: Math.floor(members.length / period),
    repeated: members.slice(period).map(({ number }) => number),
    callsBetween: last.number - first.number + 1 - members.length,
    successesBetween: kind === 'cycle' ? 0 : last.successes - first.successes,
  };
}

/** The stretches of failures that `continues` holds together, each with the call that ended it. */
function failingStretches(
  calls: NumberedCall[],
  continues: (next: NumberedCall, last: NumberedCall) => boolean,
): { members: NumberedCall[]; next?: NumberedCall }[] {
  const stretches: { members: NumberedCall[]; next?: NumberedCall }[] = [];
  let open: (typeof stretches)[number] | undefined;
  for (const each of calls.filter(({ call }) => hasFailed(call) || call.outcome === 'succeeded')) {
    const failed = hasFailed(each.call);
    if (open && failed && continues(each, open.members[open.members.length - 1])) {
      open.members.push(each);
      continue;
    }
    if (open) open.next = each;
    open = failed ? { members: [each] } : undefined;
    if (open) stretches.push(open);
  }
  return stretches;
}

/** Asking again and again until the call works, with nothing else done or said meanwhile, is waiting. */
function isWaiting(members: NumberedCall[], next: NumberedCall | undefined): boolean {
  const [first] = members;
  return (
    next?.call.outcome === 'succeeded' &&
    next.number - first.number === members.length &&
    next.userTurns === first.userTurns
  );
}

function repeats(label: string, seen: NumberedCall[]): Loop[] {
  return [...groupBy(seen, ({ unlabelled }) => unlabelled).values()]
    .flatMap((same) => failingStretches(same, (next, last) => next.answer === last.answer))
    .filter(({ members, next }) => members.length > 1 && !isWaiting(members, next))
    .map(({ members }) => loopOf('repeat', label, members));
}

const FEWEST_TIMES = 3;

function sameErrors(label: string, seen: NumberedCall[]): Loop[] {
  const errors = new Map(
    seen.filter(({ call }) => hasFailed(call)).map((each) => [each, withoutEchoes(each.answer, each.call.arguments)]),
  );
  const continues = (next: NumberedCall, last: NumberedCall): boolean =>
    (next.answer === last.answer || errors.get(next) === errors.get(last)) && next.changes === last.changes;
  return [...groupBy(seen, ({ call }) => call.name).values()]
    .flatMap((same) => failingStretches(same, continues))
    .filter(({ members }) => unique(members.map(({ unlabelled }) => unlabelled)).length >= FEWEST_TIMES)
    .map(({ members }) => loopOf('same-error', label, members));
}

const LONGEST_PERIOD = 5;

/** Successful calls that go round with the same answers. A round that ends because an answer changed was a poll. */
function cycles(label: string, seen: NumberedCall[]): Loop[] {
  const isAgain = (index: number, period: number): boolean => {
    const now = seen[index];
    const then = seen[index - period];
    const worked = now.call.outcome === 'succeeded' && then.call.outcome === 'succeeded';
    return worked && now.identity === then.identity && now.answer === then.answer && now.userTurns === then.userTurns;
  };
  const found: Loop[] = [];
  for (let start = 0; start < seen.length; start++) {
    for (let period = 1; period <= LONGEST_PERIOD; period++) {
      let end = start + period;
      while (end < seen.length && isAgain(end, period)) end++;
      if (end - start < FEWEST_TIMES * period) continue;
      const next = seen[end];
      const then = seen[end - period];
      const wasPoll = next?.call.result && next.identity === then.identity && next.answer !== then.answer;
      if (!wasPoll) found.push(loopOf('cycle', label, seen.slice(start, end), period));
      start = end - 1;
      break;
    }
  }
  return found;
}

export function loopsIn(label: string, seen: NumberedCall[]): Loop[] {
  return [...repeats(label, seen), ...sameErrors(label, seen), ...cycles(label, seen)];
}
