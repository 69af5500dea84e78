import { unique } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import type { CallTotals } from '../experiments/calls.ts';
import type { Summary } from '../experiments/summary.ts';
import { BOOTSTRAP_CLUSTERS } from '../stats/estimate.ts';
import { probeTables } from './probe-tables.ts';
import { rolloutTables } from './rollout-tables.ts';
import { routingTables, routingVerdicts } from './routing-tables.ts';
import { type Table, trimmed } from './table.ts';

export interface Report {
  /** What it rests on. */
  opening: string[];
  tables: Table[];
  closing: string[];
}

function callLines(calls: CallTotals | undefined): string[] {
  if (!calls) return [];
  const { replies, inputTokens, outputTokens, defaultTemperature, defaultReasoning, uncounted } = calls;
  return [
    `${plural(replies, 'reply', 'replies')} from a server took ${plural(inputTokens, 'token')} in and ${outputTokens.toLocaleString('en')} out.`,
    ...(uncounted > 0
      ? [`The server did not count the tokens of ${uncounted} of them, so the true totals are higher.`]
      : []),
    ...(defaultTemperature > 0
      ? [`The server's default temperature applied to ${defaultTemperature} of them, so they are not greedy.`]
      : []),
    ...(defaultReasoning > 0 ? [`Reasoning was left at the server's default for ${defaultReasoning} of them.`] : []),
  ];
}

function partsOf(summary: Summary): {
  size: string;
  clusters: string;
  notes: string[];
  tables: Table[];
  closing?: string[];
} {
  switch (summary.kind) {
    case 'probe': {
      const notes =
        summary.records > 0 && !Object.values(summary.strata[0].byModel).some(({ gain }) => gain)
          ? ['G needs the conditions pre and fail. Run the same command with them to add them.']
          : [];
      return {
        size: plural(summary.records, 'record'),
        clusters: 'positions or tasks',
        notes,
        tables: probeTables(summary),
      };
    }
    case 'rollouts':
      return {
        size: plural(summary.episodes, 'episode'),
        clusters: 'seeds of each game',
        notes: callLines(summary.calls),
        tables: rolloutTables(summary),
      };
    case 'routing':
      return {
        size: plural(summary.trials, 'trial'),
        clusters: 'seeds or runs',
        notes: callLines(summary.calls),
        tables: routingTables(summary),
        closing: routingVerdicts(summary),
      };
  }
}

export function reportOf(summary: Summary): Report {
  const { size, clusters, notes, tables, closing = [] } = partsOf(summary);
  const servedName = (model: string): string =>
    summary.served[model] ? `${model}, served as ${summary.served[model].join(' and as ')}` : model;
  const models = summary.history.map(({ model, revision, device }) =>
    device === 'remote' ? servedName(model) : `${model}@${revision.slice(0, 8)} on ${device}`,
  );
  const opening = [
    `${summary.kind}: ${size} in ${summary.folders.join(', ')}`,
    ...unique(models),
    `Brackets are 95% intervals over whole ${clusters}: a bootstrap from ${BOOTSTRAP_CLUSTERS} of them, and Student's t or Wilson's with fewer.`,
    ...notes,
    ...summary.warnings.map((text) => `Warning: ${text}`),
  ];
  return { opening, tables: tables.flatMap(trimmed), closing };
}
