/** Repeated failed calls and loops in an agent's conversations. It needs no model. */

import { describeFailure } from '../../agents/failure.ts';
import { callIdentity, callText } from '../../agents/identity.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { isRefusal } from '../../agents/outcome.ts';
import { type NumberedCall, numberedCalls, type RepeatOptions, type Streak } from '../../agents/repeats.ts';
import { groupBy, range, sum } from '../../core/lists.ts';
import { type Estimate, meanOver, RATE } from '../../stats/estimate.ts';
import { type Loop, loopsIn } from './loops.ts';

export interface FailedCall {
  conversation: string;
  /** Its place among the conversation's calls, from 1. */
  call: number;
  tool: string;
  evidence: 'flagged' | 'inferred';
  kind: string;
  /** Against the failed calls before it. */
  repeat?: 'exact' | 'reordered' | 'relabelled';
  /** It repeats a failed call and gets the same answer, with nothing changed and no word from the user since. */
  wasted: boolean;
  /** The guard did not let it run. */
  refused?: boolean;
}

/** Of one tool, or one conversation. */
export interface Share {
  name: string;
  calls: number;
  failedCalls: number;
  loops: number;
  callsInLoops: number;
}

/** Of the runs that have a reward. One of 1 or more is a success. */
export interface RewardGroup {
  runs: number;
  succeeded: number;
  rate?: Estimate;
}

export interface AuditCounts {
  conversations: number;
  /** Those in which no tool call was found. They are not clean: nothing in them was judged. */
  withoutCalls: number;
  /** How many conversations were read as each format. */
  formats: Record<string, number>;
  calls: number;
  failedCalls: number;
  flagged: number;
  inferred: number;
  /** Results that may be an error, or may only quote one. They count as no failure, and a rewrite leaves them alone. */
  inDoubt: number;
  /** Calls that the user rejected, that were cancelled, and that have no result. */
  rejected: number;
  cancelled: number;
  unknown: number;
  /** Results whose call is not in the file. They count in nothing else. */
  strayResults: number;
  /** Calls to a vendor's built-in or server-side tools. Nor do they. */
  builtInCalls: number;
  exactRepeats: number;
  reorderedRepeats: number;
  relabelledRepeats: number;
  wastedCalls: number;
  /** Calls that did not fail, and have the same arguments and result as the call just before. */
  idleRepeats: number;
  /** Calls in any loop, after its first time round. */
  callsInLoops: number;
  /** The longest first. */
  loops: Loop[];
  /** The worst first. */
  byTool: Share[];
  byConversation: Share[];
  rewards?: Record<'withLoop' | 'withoutLoop', RewardGroup>;
  failures: FailedCall[];
  doubts: Pick<FailedCall, 'conversation' | 'call' | 'tool'>[];
}

function failuresIn(label: string, seen: NumberedCall[]): FailedCall[] {
  // Each of these holds the first decision that failed so. Only a later decision can repeat it.
  const [texts, identities, keys] = range(3).map(() => new Map<string, number>());
  const streaks = new Map<Streak, number>();
  const failures: FailedCall[] = [];
  for (const { call, number, key, streak } of seen) {
    if (!streak) continue;
    function failedBefore<Key>(firsts: Map<Key, number>, own: Key): boolean {
      if (!firsts.has(own)) firsts.set(own, call.decision);
      return firsts.get(own) !== call.decision;
    }
    const likenesses = [
      failedBefore(texts, callText(call)),
      failedBefore(identities, callIdentity(call)),
      failedBefore(keys, key),
    ];
    failures.push({
      conversation: label,
      call: number,
      tool: call.name,
      evidence: call.outcome as FailedCall['evidence'],
      kind: describeFailure(call.name, call.result?.text ?? ''),
      repeat: (['exact', 'reordered', 'relabelled'] as const)[likenesses.indexOf(true)],
      wasted: failedBefore(streaks, streak),
      refused: isRefusal(call.result?.text ?? '') || undefined,
    });
  }
  return failures;
}

/** One conversation's part of the audit. It holds none of the conversation's long texts but each loop's first call. */
export interface ConversationAudit extends Pick<NamedConversation, 'label' | 'task' | 'reward' | 'strays' | 'builtIn'> {
  format: string;
  calls: { tool: string; outcome: NumberedCall['call']['outcome']; isIdle: boolean; isInLoop: boolean }[];
  failures: FailedCall[];
  loops: Loop[];
}

export function auditConversation(conversation: NamedConversation, options: RepeatOptions = {}): ConversationAudit {
  const { label, task, reward, strays, builtIn, format } = conversation;
  const seen = numberedCalls(conversation, options);
  const loops = loopsIn(label, seen);
  const repeated = new Set(loops.flatMap((loop) => loop.repeated));
  const calls = seen.map(({ call, key, number }, index) => {
    const before = seen[index - 1];
    const isIdle =
      call.outcome === 'succeeded' &&
      key === before?.key &&
      call.decision !== before.call.decision &&
      call.result?.text === before.call.result?.text;
    return { tool: call.name, outcome: call.outcome, isIdle, isInLoop: repeated.has(number) };
  });
  return { label, task, reward, strays, builtIn, format: format.name, calls, failures: failuresIn(label, seen), loops };
}

function shareOf(name: string, calls: ConversationAudit['calls'], loops: number): Share {
  return {
    name,
    calls: calls.length,
    failedCalls: calls.filter(({ outcome }) => outcome === 'flagged' || outcome === 'inferred').length,
    loops,
    callsInLoops: calls.filter(({ isInLoop }) => isInLoop).length,
  };
}

const worstFirst = (a: Share, b: Share): number => b.callsInLoops - a.callsInLoops || b.failedCalls - a.failedCalls;

function rewardGroup(runs: ConversationAudit[]): RewardGroup {
  const rows = runs.map(({ task, reward = 0 }) => ({ cluster: task, succeeded: reward >= 1 }));
  const succeeded = rows.filter((row) => row.succeeded).length;
  return { runs: runs.length, succeeded, rate: meanOver(rows, (row) => row.succeeded, RATE) };
}

export function countAll(audits: ConversationAudit[]): AuditCounts {
  const failures = audits.flatMap((audit) => audit.failures);
  const calls = audits.flatMap((audit) => audit.calls);
  const loops = audits.flatMap((audit) => audit.loops).sort((a, b) => b.times - a.times);
  const loopsOf = groupBy(loops, ({ tool }) => tool);
  const withOutcome = (wanted: string): number => calls.filter(({ outcome }) => outcome === wanted).length;
  const repeats = (wanted: string): number => failures.filter(({ repeat }) => repeat === wanted).length;
  const rewarded = audits.filter(({ reward }) => reward !== undefined);
  const rewards = {
    withLoop: rewardGroup(rewarded.filter((audit) => audit.loops.length > 0)),
    withoutLoop: rewardGroup(rewarded.filter((audit) => audit.loops.length === 0)),
  };
  return {
    conversations: audits.length,
    withoutCalls: audits.filter((audit) => audit.calls.length === 0).length,
    formats: Object.fromEntries(
      [...groupBy(audits, ({ format }) => format)].map(([name, same]) => [name, same.length]),
    ),
    calls: calls.length,
    failedCalls: failures.length,
    flagged: withOutcome('flagged'),
    inferred: withOutcome('inferred'),
    inDoubt: withOutcome('doubtful'),
    rejected: withOutcome('rejected'),
    cancelled: withOutcome('cancelled'),
    unknown: withOutcome('unknown'),
    strayResults: sum(audits.map(({ strays }) => strays)),
    builtInCalls: sum(audits.map(({ builtIn }) => builtIn)),
    exactRepeats: repeats('exact'),
    reorderedRepeats: repeats('reordered'),
    relabelledRepeats: repeats('relabelled'),
    wastedCalls: failures.filter(({ wasted }) => wasted).length,
    idleRepeats: calls.filter(({ isIdle }) => isIdle).length,
    callsInLoops: calls.filter(({ isInLoop }) => isInLoop).length,
    loops,
    byTool: [...groupBy(calls, ({ tool }) => tool)]
      .map(([name, own]) => shareOf(name, own, loopsOf.get(name)?.length ?? 0))
      .sort(worstFirst),
    byConversation: audits.map((audit) => shareOf(audit.label, audit.calls, audit.loops.length)).sort(worstFirst),
    rewards: rewarded.length > 0 ? rewards : undefined,
    failures,
    doubts: audits.flatMap(({ label, calls: own }) =>
      own.flatMap(({ tool, outcome }, index) =>
        outcome === 'doubtful' ? { conversation: label, call: index + 1, tool } : [],
      ),
    ),
  };
}
