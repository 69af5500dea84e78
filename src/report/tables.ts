import { unique } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import type { Summary } from '../experiments/summary.ts';
import { probeTables } from './probe-tables.ts';
import { rolloutTables } from './rollout-tables.ts';
import { type Table, trimmed } from './table.ts';

export function tablesOf(summary: Summary): Table[] {
  return (summary.kind === 'probe' ? probeTables(summary) : rolloutTables(summary)).flatMap(trimmed);
}

/** What a summary rests on, in a few lines. */
export function provenance(summary: Summary): string[] {
  const size = summary.kind === 'probe' ? plural(summary.records, 'record') : plural(summary.episodes, 'episode');
  const lacksGain = summary.kind === 'probe' && summary.records > 0 && !summary.pooled.gain;
  return [
    `${summary.kind}: ${size} in ${summary.folders.join(', ')}`,
    ...unique(summary.history.map(({ model, revision, device }) => `${model}@${revision.slice(0, 8)} on ${device}`)),
    `Brackets are 95% bootstrap intervals over whole ${summary.kind === 'probe' ? 'positions or tasks' : 'seeds'}.`,
    ...(lacksGain ? ['G needs the conditions pre and fail. Run the same command with them to add them.'] : []),
  ];
}
