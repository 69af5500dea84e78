import { describeEngine, isServed } from '../../core/events.ts';
import { plural } from '../../core/text.ts';
import { estimateInWords, type Table, withoutEmptyCells } from '../../report/table.ts';
import { verdictOn } from '../../report/verdicts.ts';
import type { AuditCounts, Share } from './counts.ts';
import { cutsInWords } from './cuts.ts';
import type { AuditGains } from './gains.ts';

const MOST_ROWS = 10;

const short = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** The end of a path tells the most. */
function shortPath(label: string, length: number): string {
  return label.length > length ? `…${label.slice(1 - length)}` : label;
}

const KIND_NAMES = { repeat: 'same failure', 'same-error': 'same error', cycle: 'cycle' };

function loopTable({ loops }: AuditCounts): Table {
  return {
    id: 'audit-loops',
    title: 'The longest loops',
    says: 'The same failure: one call fails in one way again and again, with nothing changed between. The same error: it comes whatever the arguments. A cycle: calls that get the same answers each time round.',
    columns: [
      ['loop', 'text'],
      ['first call', 'text'],
      ['where', 'text'],
      ['times', 'count'],
    ],
    rows: loops
      .slice(0, MOST_ROWS)
      .map((loop) => [
        KIND_NAMES[loop.kind],
        short(loop.call, 44),
        `${shortPath(loop.conversation, 18)}, call ${loop.first}`,
        loop.times,
      ]),
  };
}

function worstTable(what: string, shares: Share[]): Table {
  const troubled = shares.filter(({ failedCalls, callsInLoops }) => failedCalls + callsInLoops > 0);
  return {
    id: `audit-${what}s`,
    title: `The worst ${what}s`,
    says: `Of ${plural(shares.length, what)}, ${troubled.length} had a failure or a loop.`,
    columns: [
      [what, 'text'],
      ['calls', 'count'],
      ['failed', 'count'],
      ['loops', 'count'],
      ['calls in loops', 'count'],
    ],
    rows: troubled
      .slice(0, MOST_ROWS)
      .map((each) => [shortPath(each.name, 40), each.calls, each.failedCalls, each.loops, each.callsInLoops]),
  };
}

function rewardTable({ withLoop, withoutLoop }: NonNullable<AuditCounts['rewards']>): Table {
  return {
    id: 'audit-rewards',
    title: 'Runs with and without a loop',
    says: 'A run succeeded if its reward is 1 or more. Hard tasks bring both loops and failure, so this does not show that a loop was the cause. Intervals are over whole tasks.',
    columns: [
      ['', 'text'],
      ['runs', 'count'],
      ['succeeded', 'count'],
      ['rate', 'share'],
    ],
    rows: [
      ['with a loop', withLoop.runs, withLoop.succeeded, withLoop.rate],
      ['without', withoutLoop.runs, withoutLoop.succeeded, withoutLoop.rate],
    ],
  };
}

function countTable(counts: AuditCounts): Table {
  const { conversations, calls, failedCalls, wastedCalls } = counts;
  const repeats = counts.exactRepeats + counts.reorderedRepeats + counts.relabelledRepeats;
  const finding =
    failedCalls === 0
      ? 'None was seen to fail.'
      : `${repeats} of the ${plural(failedCalls, 'failure')} repeat an earlier one, and ${wastedCalls} of those came with nothing changed since.`;
  return {
    id: 'audit-counts',
    title: 'Failed calls',
    says: `${plural(calls, 'tool call')} in ${plural(conversations, 'conversation')}. ${finding}`,
    columns: [
      ['', 'text'],
      ['calls', 'count'],
    ],
    rows: [
      ['failed', failedCalls],
      ['  flagged by the format', counts.flagged],
      ["  inferred from an exit code or the result's text", counts.inferred],
      ['in doubt: an error, or a quotation of one', counts.inDoubt],
      ['exact repeats of a failed call', counts.exactRepeats],
      ['repeats with the arguments reordered', counts.reorderedRepeats],
      ['repeats under another label', counts.relabelledRepeats],
      ['wasted: repeats with nothing changed since', wastedCalls],
      ['no error, but the same call and result again', counts.idleRepeats],
      ['not run: rejected by the user, or cancelled', counts.rejected + counts.cancelled],
      ['outcome unknown: no result', counts.unknown],
      ['not judged: a result with no call in the file', counts.strayResults],
      ['not judged: built-in and server-side tools', counts.builtInCalls],
    ],
  };
}

function countTables(counts: AuditCounts): Table[] {
  if (counts.calls === 0) return [];
  const worst = [worstTable('tool', counts.byTool), worstTable('conversation', counts.byConversation)];
  return [
    ...(counts.conversations > 1 ? worst : []),
    ...(counts.rewards ? [rewardTable(counts.rewards)] : []),
    countTable(counts),
    loopTable(counts),
  ];
}

function gainTables({ scored, shortened: _, cuts, left, pooled, first, abstract, ...info }: AuditGains): Table[] {
  const caveat = `This measures ${info.model}${isServed(info) ? ` (${describeEngine(info)})` : ''} on your transcripts, not the model that made the calls.`;
  const extent = `Scored: ${plural(scored, 'failure')}; left out: ${left}. ${cutsInWords(cuts)} Intervals are over whole conversations.`;
  const finding = pooled.gain
    ? `G is ${estimateInWords(pooled.gain, 'nats')}: ${verdictOn(pooled.gain, ['its trace made the failed call more likely', 'its trace made the failed call less likely'])}.`
    : '';
  return [
    {
      id: 'audit-gain',
      title: 'Corrective gain',
      says: `${caveat} ${finding} ${extent}`,
      columns: [
        ['', 'text'],
        ['items', 'count'],
        ['G', 'nats'],
        ['Δcopy', 'nats'],
        ['Δsem', 'nats'],
      ],
      rows: Object.entries({ 'all failures': pooled, 'first failures': first }).map(([name, { gain, copy, sem }]) => [
        name,
        gain?.n ?? 0,
        gain,
        copy,
        sem,
      ]),
    },
    {
      id: 'audit-abstract',
      title: 'What abstract would change',
      says: `The failed call, had its trace said in words what was tried and what went wrong${abstract.againstFail ? `: ${verdictOn(abstract.againstFail, ['less likely', 'more likely'])}` : ''}.`,
      columns: [
        ['trace', 'text'],
        ['L − L(fail)', 'nats'],
        ['G', 'nats'],
        ['inversion removed', 'share'],
      ],
      rows: [['abstract', abstract.againstFail, abstract.gain, abstract.shareRemoved]],
    },
  ];
}

export function auditTables(counts: AuditCounts, gains?: AuditGains): Table[] {
  return [...countTables(counts), ...(gains ? gainTables(gains) : [])].flatMap(withoutEmptyCells);
}
