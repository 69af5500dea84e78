/** The figures of a summary. One whose table is empty is not drawn. */
import type { RolloutStratum } from '../../experiments/rollouts/analysis.ts';
import type { RoutingSummary } from '../../experiments/routing/analysis.ts';
import { pairsOf, type Summary } from '../../experiments/summary.ts';
import { rolloutId } from '../rollout-tables.ts';
import { routingNames } from '../routing-tables.ts';
import { curves, intervals } from './charts.ts';
import { beside, type Figure } from './figure.ts';
import { probeFigures } from './probe-figures.ts';

const REPEATS: Record<string, number | undefined> = { clean: 94, verbatim: 72, instruction: 71, abstract: 75 };

function freePlayFigure(stratum: RolloutStratum): Figure {
  const results = Object.entries(stratum.harnesses);
  const published = (name: string): string =>
    REPEATS[name] ? `${REPEATS[name]}%` : name.endsWith('ban') ? '3% and 0% for its two bans' : 'not in the study';
  return {
    table: `${rolloutId(stratum)}-repeats`,
    caption:
      'Free play under each harness: the share of failed replies that repeat an earlier one, and the share of all replies that were rejected.',
    chart: intervals(
      results.flatMap(([label, { exactRepeat, illegal }]) => [
        { label, series: 'exact repeats', estimate: exactRepeat, published: REPEATS[label] },
        {
          label,
          series: 'illegal',
          estimate: illegal,
          published: ({ verbatim: 81, ban: 79 } as Record<string, number>)[label],
        },
      ]),
      '%',
      { scale: 100 },
    ),
    beside: results.map(([name, { exactRepeat }]) =>
      beside(`exact repeats, ${name}`, exactRepeat, 'share', published(name)),
    ),
  };
}

function routingFigures(summary: RoutingSummary): Figure[] {
  return summary.strata.flatMap(({ fixed, online, supplement }, index): Figure[] => {
    const prefix = `routing-${routingNames(summary)[index]}`;
    const gaps = [
      ...(fixed?.memories ?? []).map((each) => ({ label: `memory of ${each.memory}`, ...each })),
      ...(online ? [{ label: 'online, last six', ...online }] : []),
    ];
    const lines = Object.entries(online?.labels ?? {}).flatMap(([series, { curve }]) =>
      curve.map((estimate, step) => ({ series, x: 3 * step + 2, estimate })),
    );
    return [
      {
        table: `${prefix}-${fixed ? `${supplement ? 'pooled-' : ''}gap` : 'online-gap'}`,
        caption:
          'Accuracy under true labels less that under flipped ones. Each grey tick is one seed or run. Right of zero, the model follows the labels.',
        chart: intervals(
          gaps.map(({ label, gap, gapBySeed }) => ({
            label,
            estimate: gap,
            values: gapBySeed.map(({ value }) => value),
          })),
          'gap, percentage points',
        ),
        beside: [
          beside(
            'gap at eight past orders',
            fixed?.memories.find(({ memory }) => memory === 8)?.gap,
            'change',
            '41.1 (GPT-6 Sol), 24.4 (Claude Haiku 5.5), 3.1 (Qwen3-4B)',
          ),
          beside('online gap, last six', online?.gap, 'change', '86.7, 12.2 and 17.2 for the same three'),
        ],
      },
      {
        table: `${prefix}-online-curve`,
        caption: 'Online learning: each answer joins the memory with its label. The dashed line is chance.',
        chart: curves(lines, summary.chance),
        beside: [
          beside(
            'true labels, first six',
            online?.labels.true?.first,
            'percent',
            '32.2 (GPT-6 Sol), 21.1 (Claude Haiku 5.5), 30.6 (Qwen3-4B)',
          ),
          beside(
            'true labels, last six',
            online?.labels.true?.last,
            'percent',
            '94.4, 37.2 and 32.8 for the same three',
          ),
        ],
      },
    ];
  });
}

export function figuresOf(summary: Summary): Figure[] {
  if (summary.kind === 'rollouts') return summary.strata.map(freePlayFigure);
  if (summary.kind === 'routing') return routingFigures(summary);
  const pairs = pairsOf(summary);
  return summary.strata.flatMap((stratum) =>
    probeFigures(
      stratum,
      pairs.filter(({ format, source }) => format === stratum.format && (source === 'proposed') === stratum.proposed),
    ),
  );
}
