import { describeEngine, isServed } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import { describeCheck } from '../experiments/agreement.ts';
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
  const { replies, inputTokens, outputTokens } = calls;
  const caveats: [count: number, sentence: string][] = [
    [calls.uncounted, 'The server did not count the tokens of # of them, so the true totals are higher.'],
    [calls.defaultTemperature, "The server's default temperature applied to # of them, so they are not greedy."],
    [
      calls.defaultSampling,
      "The server's own penalties and samplers applied to # of them, as it refused neutral ones.",
    ],
    [calls.defaultReasoning, "Reasoning was left at the server's default for # of them."],
    [calls.reasoned, 'The model reasoned before # of them.'],
    [calls.unknownReasoning, 'Whether the model reasoned is not known for # of them.'],
  ];
  return [
    `${plural(replies, 'reply', 'replies')} from a server took ${plural(inputTokens, 'token')} in and ${outputTokens.toLocaleString('en')} out.`,
    ...caveats.filter(([count]) => count > 0).map(([count, sentence]) => sentence.replace('#', `${count}`)),
  ];
}

function modelLines(pass: Summary['history'][number], { served }: Summary): string[] {
  const { model, revision, device, sampling, checks } = pass;
  if (!isServed(pass)) return [`${model}@${revision.slice(0, 8)} on ${device}`];
  const lines = [
    `${model}${served[model] ? `, served as ${served[model].join(' and as ')},` : ''} on ${describeEngine(pass)}`,
  ];
  if (sampling)
    lines.push(
      `It was sent ${Object.entries(sampling)
        .map(([name, value]) => `${name} ${value}`)
        .join(', ')}.`,
    );
  for (const check of checks) lines.push(`Its scores in the ${check.format} format moved by: ${describeCheck(check)}.`);
  return lines;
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
  const models = summary.history.flatMap((pass) => modelLines(pass, summary));
  const opening = [
    `${summary.kind}: ${size} in ${summary.folders.join(', ')}`,
    ...unique(models),
    `Brackets are 95% intervals over whole ${clusters}: a bootstrap from ${BOOTSTRAP_CLUSTERS} of them, and Student's t or Wilson's with fewer.`,
    ...notes,
    ...summary.warnings.map((text) => `Warning: ${text}`),
  ];
  return { opening, tables: tables.flatMap(trimmed), closing };
}
