/** Question 4: does any harness make a model play better than the random player? */
import { BUILT_IN } from '../src/arena/catalog.ts';
import { present, sum } from '../src/core/lists.ts';
import { changeIn, differenceOf, repliesIn } from '../src/experiments/measures.ts';
import { againstBaseline, type RolloutStratum, stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { type Episode, measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { betterOrWorse } from '../src/experiments/rollouts/tables.ts';
import { pairRows, where } from '../src/experiments/rows.ts';
import {
  type Column,
  column,
  crossGrid,
  entriesOf,
  type Grid,
  grid,
  headed,
  type Line,
  sizeOf,
} from '../src/report/lines.ts';
import { intervals, panels } from '../src/report/page/charts.ts';
import type { Chart, TableCell } from '../src/report/table.ts';
import { verdictOn } from '../src/report/verdicts.ts';
import { type Answer, byModel, code, underModels } from './common.ts';
import type { RunsOf } from './records.ts';

/** For each game, "better" or "worse" where the paired difference in its own measure of progress is clear. */
function progressVerdicts({ progress }: RolloutStratum, harness: string): string {
  const verdicts = progress.map((game) => {
    const change = game.harnesses[harness].againstRandom;
    return change?.clear && `${verdictOn(change, betterOrWorse(game))} in ${game.game}`;
  });
  return present(verdicts).join(', ') || 'no clear difference';
}

/** A decoder that may not repeat a move can write something that is no move at all. */
function unreadableLines(episodes: Episode[]): Line[] {
  const plain = where(episodes, { harness: 'verbatim' });
  return ['verbatim', 'ban', 'abstract-ban', 'legal'].map((harness) => {
    const own = where(episodes, { harness });
    const failures = sum(own.map(({ record }) => record.failures));
    const change = differenceOf(pairRows(plain, own, ['game', 'seed']), ofPlay.unreadable);
    return [code(harness), { ...repliesIn(own), failures, change: harness === 'verbatim' ? undefined : change }];
  });
}

export function play(runsOf: RunsOf): Answer {
  const { legalMoves, won } = ofPlay;
  const episodes = byModel(rolloutRows(runsOf('play'), BUILT_IN).inOrder, (rows) => rows);
  const models = episodes.map(([name, rows]): [string, RolloutStratum] => [name, stratumOf(rows)]);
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
    illegal: byHarness('share', ({ harnesses }, harness) => harnesses[harness].illegal),
    unreadable: grid(['Model', 'Harness'], underModels(episodes, unreadableLines), [
      column('attempts', 'Replies', 'count'),
      column('failures', 'Failed', 'count'),
      column('unreadable', 'Unreadable', 'count'),
      column('change', 'Change in their share of the replies', 'points'),
    ]),
    'repeats-against-verbatim': byHarness(
      'points',
      (model, harness) => new Map(againstBaseline(model)).get(harness)?.exactRepeat,
    ),
  };
  const rows = [rowOf(won, 'wins less random, points'), rowOf(legalMoves, 'legal moves less random')];
  return { tables, figures: { play: panels(rows, 200, 200) } };
}
