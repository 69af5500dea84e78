/** Question 4: does any harness make a model play better than the random player? */
import { BUILT_IN } from '../src/arena/catalog.ts';
import { present } from '../src/core/lists.ts';
import { changeIn } from '../src/experiments/measures.ts';
import { againstBaseline, type RolloutStratum, stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { betterOrWorse } from '../src/experiments/rollouts/tables.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { type Column, crossGrid, entriesOf, type Grid, grid, headed, type Line, sizeOf } from '../src/report/lines.ts';
import { intervals, panels } from '../src/report/page/charts.ts';
import type { Chart, TableCell } from '../src/report/table.ts';
import { verdictOn } from '../src/report/verdicts.ts';
import { type Answer, byModel, code } from './common.ts';

/** For each game, "better" or "worse" where the paired difference in its own measure of progress is clear. */
function progressVerdicts({ progress }: RolloutStratum, harness: string): string {
  const verdicts = progress.map((game) => {
    const change = game.harnesses[harness].againstRandom;
    return change?.clear && `${verdictOn(change, betterOrWorse(game))} in ${game.game}`;
  });
  return present(verdicts).join(', ') || 'no clear difference';
}

export function play(runs: StoredRun[]): Answer {
  const { legalMoves, won } = ofPlay;
  const models = byModel(rolloutRows(runs, BUILT_IN).inOrder, stratumOf);
  function byHarness(unit: Column['unit'], cellOf: (model: RolloutStratum, harness: string) => TableCell): Grid {
    const cellsOf = (model: RolloutStratum): Line[1] =>
      Object.fromEntries(Object.keys(model.harnesses).map((harness) => [code(harness), cellOf(model, harness)]));
    return crossGrid(
      'Harness',
      models.map(([name, model]) => [name, cellsOf(model)]),
      unit,
    );
  }
  // The panels of one row share their labels, so only the first shows them.
  const rowOf = (measure: typeof won | typeof legalMoves, title: string): [string, Chart][] =>
    models.map(([name, { againstRandom }], index) => {
      return [name, intervals(entriesOf(Object.entries(againstRandom), changeIn(measure)), title, index === 0)];
    });
  // Every model plays the same starts, so they share one random player.
  const [[, { randomPlayer }]] = models;
  const columns = [
    sizeOf(won, 'Seeds', 'clusters'),
    headed(legalMoves, 'Legal moves an episode'),
    headed(won, 'Won or solved'),
  ];
  const tables = {
    'random-player': grid('Player', [['random', randomPlayer]], columns),
    won: byHarness('points', ({ againstRandom }, harness) => againstRandom[harness].won),
    progress: byHarness('text', progressVerdicts),
    repeats: byHarness('share', ({ harnesses }, harness) => harnesses[harness].exactRepeat),
    'repeats-against-verbatim': byHarness(
      'points',
      (model, harness) => new Map(againstBaseline(model)).get(harness)?.exactRepeat,
    ),
  };
  const rows = [rowOf(won, 'wins less random, points'), rowOf(legalMoves, 'legal moves less random')];
  return { tables, figures: { play: panels(rows, 200, 200) } };
}
