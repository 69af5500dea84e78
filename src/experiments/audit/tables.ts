import { describeEngine, isServed } from '../../core/events.ts';
import { plural } from '../../core/text.ts';
import { direction, quoted, type Table, trimmed } from '../../report/table.ts';
import type { AuditCounts } from './counts.ts';
import type { AuditGains } from './gains.ts';

const LOOPS = 10;
const short = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function countTables(counts: AuditCounts): Table[] {
  const { conversations, calls, failedCalls, exactRepeats, reorderedRepeats, wastedCalls, loops } = counts;
  const finding =
    failedCalls === 0
      ? 'None was seen to fail. Most formats do not flag a failure: give --error-pattern if your tools word theirs another way.'
      : `${exactRepeats + reorderedRepeats} of the ${plural(failedCalls, 'failure')} repeat an earlier one, and ${wastedCalls} of those came with no success since.`;
  return [
    {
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
        ["  inferred from the result's text", counts.inferred],
        ['exact repeats of a failed call', exactRepeats],
        ['repeats with the arguments reordered', reorderedRepeats],
        ['wasted: repeats with no success since', wastedCalls],
        ['no error, but the same call and result again', counts.idleRepeats],
        ['outcome unknown: no result', counts.unknown],
        ['not judged: a result with no call in the file', counts.strayResults],
        ['not judged: built-in and server-side tools', counts.builtInCalls],
      ],
    },
    {
      id: 'audit-loops',
      title: 'The longest loops',
      says: 'One call failing again and again. A success in between, such as an edit before a test, can be a good reason to retry.',
      columns: [
        ['call', 'text'],
        ['where', 'text'],
        ['times', 'count'],
        ['calls between', 'count'],
        ['successes', 'count'],
      ],
      rows: loops
        .slice(0, LOOPS)
        .map((loop) => [
          short(loop.call, 36),
          `${short(loop.conversation.split(/[/\\]/).at(-1) ?? '', 20)}, call ${loop.first}`,
          loop.times,
          loop.callsBetween,
          loop.successesBetween,
        ]),
    },
  ];
}

function gainTables({ scored, shortened, left, pooled, first, abstract, ...info }: AuditGains): Table[] {
  const caveat = `This measures ${info.model}${isServed(info) ? ` (${describeEngine(info)})` : ''} on your transcripts, not the model that made the calls.`;
  const extent = `Scored: ${plural(scored, 'failure')}; with older turns cut: ${shortened}; left out: ${left}. Intervals are over whole conversations.`;
  const finding = pooled.gain
    ? `G is ${quoted(pooled.gain, 'nats')}: ${direction(pooled.gain, 'the record made the failed call more likely', 'the record made the failed call less likely')}.`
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
      says: `The failed call, had that one record named only the tool and the kind of error${abstract.againstFail ? `: ${direction(abstract.againstFail, 'less likely', 'more likely')}` : ''}.`,
      columns: [
        ['record', 'text'],
        ['L − L(fail)', 'nats'],
        ['G', 'nats'],
        ['inversion removed', 'share'],
      ],
      rows: [['abstract', abstract.againstFail, abstract.gain, abstract.shareRemoved]],
    },
  ];
}

export function auditTables(counts: AuditCounts, gains?: AuditGains): Table[] {
  return [...countTables(counts), ...(gains ? gainTables(gains) : [])].flatMap(trimmed);
}
