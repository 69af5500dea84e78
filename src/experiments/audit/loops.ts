/** The ways in which an agent goes round in circles. Each is judged by calls and their answers alone. */
import { hasFailed, hasWorked } from '../../agents/conversation.ts';
import { withoutEchoes } from '../../agents/echoes.ts';
import { callText } from '../../agents/identity.ts';
import type { NumberedCall } from '../../agents/repeats.ts';
import { chunks, groupBy, unique } from '../../core/lists.ts';

export interface Loop {
  /** One call fails in one way again and again; one error comes under changing arguments; or several calls go round. */
  kind: 'repeat' | 'same-error' | 'cycle';
  conversation: string;
  tool: string;
  /** Its first call, and that call's place. */
  call: string;
  first: number;
  times: number;
  /** The places of its calls after the first time round, which got nowhere. */
  repeated: number[];
  /** Other calls between its first and its last, and those of them that worked. */
  callsBetween: number;
  successesBetween: number;
}

/** A loop's calls, cut into its times round. */
interface Rounds {
  kind: Loop['kind'];
  rounds: NumberedCall[][];
}

const byDecision = (calls: NumberedCall[]): NumberedCall[][] => [
  ...groupBy(calls, ({ call }) => call.decision).values(),
];

/** Asking again and again until the call works, with nothing else done or said meanwhile, is waiting. */
function isWaiting([first, ...others]: NumberedCall[], seen: NumberedCall[]): boolean {
  const next = seen[first.number + others.length];
  return next?.key === first.key && hasWorked(next.call) && next.userTurns === first.userTurns;
}

function repeats(seen: NumberedCall[]): Rounds[] {
  const failed = seen.filter(({ streak }) => streak);
  return [...groupBy(failed, ({ streak }) => streak).values()]
    .filter((members) => !isWaiting(members, seen))
    .map((members): Rounds => ({ kind: 'repeat', rounds: byDecision(members) }))
    .filter(({ rounds }) => rounds.length > 1);
}

const FEWEST_TIMES = 3;

/** One tool's failures in a row that say the same, but for the arguments that they quote. */
function stretchesOfOneError(calls: NumberedCall[]): NumberedCall[][] {
  const wordsOf = ({ answer, call }: NumberedCall): string => withoutEchoes(answer, call.arguments);
  const stretches: NumberedCall[][] = [];
  let last: NumberedCall | undefined;
  for (const each of calls) {
    if (hasWorked(each.call)) last = undefined;
    if (!each.streak) continue;
    if (last?.state === each.state && (last.answer === each.answer || wordsOf(last) === wordsOf(each)))
      stretches[stretches.length - 1].push(each);
    else stretches.push([each]);
    last = each;
  }
  return stretches;
}

function sameErrors(seen: NumberedCall[]): Rounds[] {
  return [...groupBy(seen, ({ call }) => call.name).values()]
    .flatMap(stretchesOfOneError)
    .map((members): Rounds => ({ kind: 'same-error', rounds: byDecision(members) }))
    .filter(({ rounds }) => unique(rounds.map((round) => round.map(({ key }) => key).join())).length >= FEWEST_TIMES);
}

const LONGEST_PERIOD = 5;

/** Calls that go round with the same answers, and work at least in part. A round that ends as an answer changes was a poll. */
function cycles(seen: NumberedCall[], taken: Set<NumberedCall>): Rounds[] {
  const isAgain = (now: NumberedCall, then: NumberedCall): boolean =>
    (hasWorked(now.call) || hasFailed(now.call)) &&
    !taken.has(now) &&
    now.key === then.key &&
    now.answer === then.answer &&
    now.userTurns === then.userTurns &&
    now.call.decision !== then.call.decision;
  const found: Rounds[] = [];
  for (let start = 0; start < seen.length; start++) {
    for (let period = 1; period <= LONGEST_PERIOD; period++) {
      let end = start + period;
      while (end < seen.length && isAgain(seen[end], seen[end - period])) end++;
      if (end - start < FEWEST_TIMES * period) continue;
      const [next, then] = [seen[end], seen[end - period]];
      const wasPoll = next?.call.result && next.key === then.key && next.answer !== then.answer;
      const rounds = chunks(seen.slice(start, end), period);
      if (!wasPoll && rounds[0].some(({ call }) => hasWorked(call))) found.push({ kind: 'cycle', rounds });
      start = end - 1;
      break;
    }
  }
  return found;
}

function loopOf(conversation: string, { kind, rounds }: Rounds): Loop {
  const members = rounds.flat();
  const [first, last] = [members[0], members[members.length - 1]];
  return {
    kind,
    conversation,
    tool: first.call.name,
    call: callText(first.call),
    first: first.number,
    times: kind === 'cycle' ? Math.floor(members.length / rounds[0].length) : rounds.length,
    repeated: members.slice(rounds[0].length).map(({ number }) => number),
    callsBetween: last.number - first.number + 1 - members.length,
    successesBetween: kind === 'cycle' ? 0 : last.successes - first.successes,
  };
}

export function loopsIn(label: string, seen: NumberedCall[]): Loop[] {
  const failing = [...repeats(seen), ...sameErrors(seen)];
  const taken = new Set(failing.flatMap(({ rounds }) => rounds.flat()));
  return [...failing, ...cycles(seen, taken)].map((each) => loopOf(label, each));
}
