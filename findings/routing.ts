/** Question 5: does a model read reward labels? */

import { differenceOf, estimatesOf } from '../src/experiments/measures.ts';
import { analyseRouting, type RoutingStratum } from '../src/experiments/routing/analysis.ts';
import { measures as ofRouting } from '../src/experiments/routing/measures.ts';
import { routingRows } from '../src/experiments/routing/rows.ts';
import { clusterMeans, pairOf, where } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { column, entriesOf, type Grid, grid, headed, type Line, linesBy, sizeOf } from '../src/report/lines.ts';
import { intervals } from '../src/report/page/charts.ts';
import { type Answer, byModel, code, meanOf, named, underModels } from './common.ts';
import type { RunsOf } from './records.ts';

function cellsOf({ fixed }: RoutingStratum): Line[1] {
  const [{ labels, gap, exactGap, verdict, because }] = fixed?.memories ?? [];
  return {
    'No memory': fixed?.noMemory.accuracy,
    True: labels.true.accuracy,
    Flipped: labels.flipped.accuracy,
    Unreadable: labels.true.unreadable,
    gap,
    exactGap,
    verdict: because ? `${verdict}: ${because}` : verdict,
  };
}

export function routingByModel(runs: StoredRun[]): [string, RoutingStratum][] {
  return named(linesBy(analyseRouting(routingRows(runs), runs).strata, 'model'));
}

/** A model that answers with a route which it was shown for the region reads its memory, whatever it makes of the labels. */
function reuseTable(runs: StoredRun[]): Grid {
  const { reuse, reuseByChance, reuseWithoutMemory } = ofRouting;
  const lines = byModel(where(routingRows(runs).all, { labels: 'true' }), (trials) => {
    const seeds = clusterMeans(trials);
    const pairs = seeds.map((row) => pairOf({ ...row, fields: { reuse: row.fields.reuseByChance } }, row));
    return { ...estimatesOf(seeds, [reuse, reuseByChance, reuseWithoutMemory]), change: differenceOf(pairs, reuse) };
  });
  return grid('Model', lines, [
    sizeOf(reuse, 'Seeds', 'clusters'),
    meanOf(reuse.name, 'Reuses a shown route', 'percent'),
    meanOf(reuseByChance.name, 'A guess would', 'percent'),
    meanOf(reuseWithoutMemory.name, 'With no memory', 'percent'),
    column('change', 'Against a guess', 'percentagePoints'),
  ]);
}

function labelsTable(runs: StoredRun[]): Grid {
  const lines = underModels(routingByModel(runs), ({ fixed }) =>
    Object.entries(fixed?.memories[0].labels ?? {}).map(([labels, own]) => {
      return [code(labels), { ...own, verdict: own.exact?.clear ? 'yes' : 'no' }];
    }),
  );
  return grid(['Model', 'Labels'], lines, [
    headed(ofRouting.accuracy, 'Accuracy'),
    headed(ofRouting.exact, 'Exact accuracy'),
    column('verdict', 'Clearly not chance', 'text'),
  ]);
}

function onlineTable(runs: StoredRun[]): Grid {
  const lines = routingByModel(runs).map(([model, { online }]): Line => {
    const { first, last } = online?.labels.true ?? {};
    return [model, { first, last, gap: online?.gap, exactGap: online?.exactGap }];
  });
  return grid('Model', lines, [
    column('first', 'True, first six', 'percent'),
    column('last', 'True, last six', 'percent'),
    headed(ofRouting.gap, 'Gap'),
    headed(ofRouting.exactGap, 'Exact gap'),
  ]);
}

export function routing(runsOf: RunsOf): Answer {
  const { gap, exactGap } = ofRouting;
  const linesIn = (runs: StoredRun[]): Line[] => routingByModel(runs).map(([model, own]) => [model, cellsOf(own)]);
  const lines = linesIn(runsOf('routing'));
  const columns = [
    sizeOf(gap, 'Seeds', 'clusters'),
    ...['No memory', 'True', 'Flipped', 'Unreadable'].map((name) => meanOf(name, name, 'percent')),
    headed(gap, 'Gap'),
    headed(exactGap, 'Exact gap'),
    column('verdict', 'Verdict', 'text'),
  ];
  const entries = entriesOf(lines, headed(gap, 'sampled replies'), headed(exactGap, 'exact probabilities'));
  return {
    tables: {
      routing: grid('Model', lines, columns),
      reuse: reuseTable(runsOf('routing')),
      'routing-controls': labelsTable(runsOf('routing-controls')),
      'routing-sixteen': grid('Model', linesIn(runsOf('routing-sixteen')), columns),
      'routing-online': onlineTable(runsOf('routing-online')),
    },
    figures: { routing: intervals(entries, 'accuracy under true labels less flipped ones, percentage points') },
  };
}
