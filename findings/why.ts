/** Question 6: where does the copy come from? */
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { analyseWhy, measures, type Ranking, type WhyResult, whyRows } from '../src/experiments/why/analysis.ts';
import { headLines, headName, partLines, placeIn } from '../src/experiments/why/report.ts';
import { HEAD_COUNTS } from '../src/experiments/why/scoring.ts';
import { column, type Grid, grid, headed, type Line, linesBy } from '../src/report/lines.ts';
import { headMap, panels } from '../src/report/page/charts.ts';
import type { Chart } from '../src/report/table.ts';
import { type Answer, harnessTable, named, underModels } from './common.ts';
import type { RunsOf } from './records.ts';

const resultsIn = (runs: StoredRun[]): [string, WhyResult][] =>
  named(linesBy(analyseWhy(whyRows(runs)).models, 'model'));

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

export function why(runsOf: RunsOf): Answer {
  const models = resultsIn(runsOf('why'));
  const changes = [headed(measures.change, 'Failed move'), headed(measures.correctChange, 'Correct move')];
  const parts = underModels(models, (result) => partLines(result).filter(([, { change }]) => change));
  const sets = underModels(models, (result) => headLines(result).slice(0, 3));
  const everyHead = models.flatMap(([, { moves }]) => moves.heads);
  const maps = models.map(([model, { moves }]): [string, Chart] => [model, headMap(moves.heads, everyHead)]);
  return {
    tables: {
      hidden: grid(['Model', 'Hidden'], parts, changes),
      heads: grid(['Model', 'Heads'], sets, changes),
      'top-heads': topHeads([...models, ...resultsIn(runsOf('induction'))]),
      blind: harnessTable(runsOf('blind'), [ofPlay.exactRepeat, ofPlay.legalMoves]),
    },
    figures: { heads: panels([maps], 200, 300) },
  };
}
