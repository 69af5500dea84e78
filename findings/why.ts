/** Question 6: where does the copy come from? */
import { BUILT_IN } from '../src/arena/catalog.ts';
import { changeIn } from '../src/experiments/measures.ts';
import { againstBaseline, stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { analyseWhy, measures, type Ranking, type WhyResult, whyRows } from '../src/experiments/why/analysis.ts';
import { headLines, headName, partLines, placeIn } from '../src/experiments/why/report.ts';
import { HEAD_COUNTS } from '../src/experiments/why/scoring.ts';
import { column, type Grid, grid, headed, type Line, linesBy } from '../src/report/lines.ts';
import { headMap, panels } from '../src/report/page/charts.ts';
import type { Chart } from '../src/report/table.ts';
import { type Answer, byModel, code, meanOf, named } from './common.ts';

const resultsIn = (runs: StoredRun[]): [string, WhyResult][] =>
  named(linesBy(analyseWhy(whyRows(runs)).models, 'model'));

function underModels<Result>(models: [string, Result][], linesOf: (result: Result) => Line[]): Line[] {
  return models.flatMap(([model, result]) =>
    linesOf(result).map(([label, cells]): Line => [[model, `${label}`], cells]),
  );
}

const topOf = ({ heads }: Ranking): Ranking['heads'] => heads.slice(0, HEAD_COUNTS[0]);

function topHeads(models: [string, WhyResult][]): Grid {
  const lines = models.map(([model, { moves, words }]): Line => {
    const cells = {
      count: words.heads.length,
      moves: topOf(moves).map(headName).join(', '),
      places: topOf(moves)
        .map((head) => placeIn(words, head))
        .join(', '),
      words: topOf(words).map(headName).join(', '),
    };
    return [model, cells];
  });
  return grid('Model', lines, [
    column('count', 'Heads', 'count'),
    column('moves', 'Carry the failed move most', 'text'),
    column('places', 'Their places on random words', 'text'),
    column('words', 'Copy random words most', 'text'),
  ]);
}

function inPlay(played: StoredRun[]): Grid {
  const { exactRepeat, legalMoves } = ofPlay;
  const models = byModel(rolloutRows(played, BUILT_IN).inOrder, stratumOf);
  const lines = underModels(models, (model) =>
    againstBaseline(model).map(([harness, changes]) => {
      return [code(harness), { ...changes, own: model.harnesses[harness].exactRepeat }];
    }),
  );
  return grid(['Model', 'Harness'], lines, [
    meanOf('own', 'Repeats'),
    headed(changeIn(exactRepeat), 'Change in them'),
    headed(changeIn(legalMoves), 'Change in legal moves'),
  ]);
}

export function why(hidden: StoredRun[], checked: StoredRun[], played: StoredRun[]): Answer {
  const models = resultsIn(hidden);
  const changes = [headed(measures.change, 'Failed move'), headed(measures.correctChange, 'Correct move')];
  const parts = underModels(models, (result) => partLines(result).filter(([, { change }]) => change));
  const sets = underModels(models, (result) => headLines(result).slice(0, 3));
  const everyHead = models.flatMap(([, { moves }]) => moves.heads);
  const maps = models.map(([model, { moves }]): [string, Chart] => [model, headMap(moves.heads, everyHead)]);
  return {
    tables: {
      hidden: grid(['Model', 'Hidden'], parts, changes),
      heads: grid(['Model', 'Heads'], sets, changes),
      'top-heads': topHeads([...models, ...resultsIn(checked)]),
      blind: inPlay(played),
    },
    figures: { heads: panels([maps], 200, 300) },
  };
}
