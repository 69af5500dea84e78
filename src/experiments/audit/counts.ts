/** Repeated failed calls in an agent's conversations. It needs no model. */
import { type Conversation, hasFailed } from '../../agents/conversation.ts';
import { describeFailure } from '../../agents/failure.ts';
import { callIdentity, callText } from '../../agents/identity.ts';
import { sum } from '../../core/lists.ts';

export type Labelled = Conversation & { label: string };

export interface FailedCall {
  conversation: string;
  /** Its place among the conversation's calls, from 1. */
  call: number;
  tool: string;
  evidence: 'flagged' | 'inferred';
  kind: string;
  /** Against the failed calls before it. */
  repeat?: 'exact' | 'reordered';
  /** It repeats a failed call with no success since. */
  wasted: boolean;
}

/** One call that fails again and again, until it succeeds or the conversation ends. */
export interface Loop {
  conversation: string;
  call: string;
  first: number;
  times: number;
  /** Other calls between its first failure and its last. A success among them can be a good reason to try again. */
  callsBetween: number;
  successesBetween: number;
}

export interface AuditCounts {
  conversations: number;
  calls: number;
  failedCalls: number;
  flagged: number;
  inferred: number;
  /** Calls with no result. */
  unknown: number;
  /** Results whose call is not in the file. They count in nothing else. */
  strayResults: number;
  /** Calls to a vendor's built-in or server-side tools. Nor do they. */
  builtInCalls: number;
  exactRepeats: number;
  reorderedRepeats: number;
  wastedCalls: number;
  /** Calls that did not fail, and have the same arguments and result as the call just before. */
  idleRepeats: number;
  /** The longest first. */
  loops: Loop[];
  failures: FailedCall[];
}

function auditOne({ label, calls }: Labelled): Pick<AuditCounts, 'failures' | 'loops' | 'idleRepeats'> {
  const found: ReturnType<typeof auditOne> = { failures: [], loops: [], idleRepeats: 0 };
  const texts = new Set<string>();
  /** For each call that has failed, how many successes there had been when it last did. */
  const failedAt = new Map<string, number>();
  const open = new Map<string, { loop: Loop; successes: number }>();
  const identities = calls.map(callIdentity);
  let successes = 0;
  for (const [index, call] of calls.entries()) {
    const [identity, text] = [identities[index], callText(call)];
    if (call.outcome === 'succeeded') {
      successes++;
      open.delete(identity);
      found.idleRepeats += Number(
        identity === identities[index - 1] && call.result?.text === calls[index - 1].result?.text,
      );
    }
    if (!hasFailed(call)) continue;
    found.failures.push({
      conversation: label,
      call: index + 1,
      tool: call.name,
      evidence: call.outcome as FailedCall['evidence'],
      kind: describeFailure(call.name, call.result?.text ?? ''),
      repeat: texts.has(text) ? 'exact' : failedAt.has(identity) ? 'reordered' : undefined,
      wasted: failedAt.get(identity) === successes,
    });
    texts.add(text);
    failedAt.set(identity, successes);
    const start = open.get(identity) ?? {
      loop: { conversation: label, call: text, first: index + 1, times: 0, callsBetween: 0, successesBetween: 0 },
      successes,
    };
    const { loop } = start;
    open.set(identity, start);
    if (++loop.times === 2) found.loops.push(loop);
    Object.assign(loop, {
      callsBetween: index + 2 - loop.first - loop.times,
      successesBetween: successes - start.successes,
    });
  }
  return found;
}

export function countRepeats(conversations: Labelled[]): AuditCounts {
  const audits = conversations.map(auditOne);
  const failures = audits.flatMap((audit) => audit.failures);
  const calls = conversations.flatMap((conversation) => conversation.calls);
  const count = (holds: (failure: FailedCall) => boolean): number => failures.filter(holds).length;
  return {
    conversations: conversations.length,
    calls: calls.length,
    failedCalls: failures.length,
    flagged: count(({ evidence }) => evidence === 'flagged'),
    inferred: count(({ evidence }) => evidence === 'inferred'),
    unknown: calls.filter(({ outcome }) => outcome === 'unknown').length,
    strayResults: sum(conversations.map(({ strays }) => strays)),
    builtInCalls: sum(conversations.map(({ builtIn }) => builtIn)),
    exactRepeats: count(({ repeat }) => repeat === 'exact'),
    reorderedRepeats: count(({ repeat }) => repeat === 'reordered'),
    wastedCalls: count(({ wasted }) => wasted),
    idleRepeats: sum(audits.map(({ idleRepeats }) => idleRepeats)),
    loops: audits.flatMap(({ loops }) => loops).sort((a, b) => b.times - a.times),
    failures,
  };
}
