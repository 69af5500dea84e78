/** Routing's figures. The published numbers are the routing study's. */

import { curves, intervals } from '../../report/page/charts.ts';
import { besidePublished, type Figure } from '../../report/page/figure.ts';
import { routingStudy } from '../published.ts';
import type { RoutingSummary } from './analysis.ts';
import { ONLINE_TRIALS } from './ask.ts';
import { HEADLINE_MEMORY } from './measures.ts';
import { routingNames } from './tables.ts';

export function routingFigures(summary: RoutingSummary): Figure[] {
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
          besidePublished(
            'gap at eight past orders',
            fixed?.memories.find(({ memory }) => memory === HEADLINE_MEMORY)?.gap,
            'change',
            routingStudy.gapAtEight,
          ),
          besidePublished('online gap, last six', online?.gap, 'change', routingStudy.onlineGap),
        ],
      },
      {
        table: `${prefix}-online-curve`,
        caption: 'Online learning: each answer joins the memory with its label. The dashed line is chance.',
        chart: curves(lines, {
          x: 'trial, in steps of three',
          y: 'accuracy, %',
          xDomain: [1, ONLINE_TRIALS],
          yDomain: [0, 100],
          level: summary.chance,
        }),
        beside: [
          besidePublished(
            'true labels, first six',
            online?.labels.true?.first,
            'percent',
            routingStudy.trueLabelsFirstSix,
          ),
          besidePublished(
            'true labels, last six',
            online?.labels.true?.last,
            'percent',
            routingStudy.trueLabelsLastSix,
          ),
        ],
      },
    ];
  });
}
