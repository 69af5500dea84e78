/** Question 8: does training remove it? studies/training.yaml has the design, and the rule for each verdict. */
import { basename } from 'node:path';
import { BUILT_IN } from '../src/arena/catalog.ts';
import { capitalized } from '../src/core/text.ts';
import { changeIn, differencesOf, estimatesOf, type Measure } from '../src/experiments/measures.ts';
import { correctMove, gains } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { groupsOf, pairRows, type Row, where } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { entriesOf, type Grid, grid, headed, type Line } from '../src/report/lines.ts';
import { intervals, panels } from '../src/report/page/charts.ts';
import type { Chart } from '../src/report/table.ts';
import { type Answer, underModels } from './common.ts';
import type { RunsOf } from './records.ts';

const BASE = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const UNTRAINED = 'untrained';
const LEFT_OUT = 'othello';

const PROBED: Measure[] = [
  gains.gain,
  gains.copy,
  headed(gains.greedyAfter, 'greedy repeats'),
  headed(correctMove.correctAfter, 'correct move'),
  headed(correctMove.correctAgain, 'right again'),
];
const PLAYED: Measure[] = [ofPlay.exactRepeat, ofPlay.unreadable, ofPlay.legalMoves];

/** The rows of each arm, such as `dpo-1`, after those of the untrained model. */
type Arms = Map<string, Row[]>;

function armsOf(rows: Row[]): Arms {
  const trained = groupsOf(rows, ['model']).filter(({ values }) => values.model !== BASE);
  const arms = trained.map(({ values, rows: own }): [string, Row[]] => [basename(`${values.model}`), own]);
  return new Map([[UNTRAINED, where(rows, { model: BASE })], ...arms.sort(([a], [b]) => (a < b ? -1 : 1))]);
}

function gameSets(runs: StoredRun[]): [string, Arms][] {
  const { all } = probeRows(runs);
  return [
    ['fresh positions', armsOf(all.filter(({ fields }) => fields.game !== LEFT_OUT))],
    ['the game left out', armsOf(where(all, { game: LEFT_OUT }))],
  ];
}

const callSets = (runs: StoredRun[]): [string, Arms][] => [['tool calls', armsOf(probeRows(runs).all)]];
const playSets = (runs: StoredRun[]): [string, Arms][] => [['free play', armsOf(rolloutRows(runs, BUILT_IN).inOrder)]];

const ownLines = (arms: Arms, measures: Measure[]): Line[] =>
  [...arms].map(([arm, rows]) => [arm, estimatesOf(rows, measures)]);

/** Each arm less the untrained model, and each DPO less the sham of its seed, paired by item or episode. */
function changeLines(arms: Arms, measures: Measure[]): Line[] {
  const lines: Line[] = [];
  for (const [arm, rows] of arms) {
    for (const other of new Set([UNTRAINED, arm.replace('dpo', 'sham')])) {
      const others = arms.get(other);
      if (others && other !== arm)
        lines.push([`${arm} less ${other}`, differencesOf(pairRows(others, rows, ['game', 'seed', 'item']), measures)]);
    }
  }
  return lines;
}

export function training(runsOf: RunsOf): Answer {
  function tablesOf(part: string, setsIn: typeof gameSets, measures: Measure[]): Record<string, Grid> {
    const titled = measures.map((each) =>
      headed(each, each.unit === 'nats' ? each.heading : capitalized(each.heading)),
    );
    function draw(linesOf: typeof ownLines, columns: Measure[]): Grid {
      const lines = underModels(setsIn(runsOf(part)), (arms) => linesOf(arms, measures));
      return grid(['Test', 'Arm'], lines, columns);
    }
    return { [part]: draw(ownLines, titled), [`${part}-changes`]: draw(changeLines, titled.map(changeIn)) };
  }
  const tables = {
    ...tablesOf('trained-games', gameSets, PROBED),
    ...tablesOf('trained-calls', callSets, PROBED),
    ...tablesOf('trained-play', playSets, PLAYED),
  };
  const charts = gameSets(runsOf('trained-games')).map(([set, arms], index): [string, Chart] => {
    return [set, intervals(entriesOf(ownLines(arms, [gains.gain]), gains.gain), 'G, nats', index === 0)];
  });
  return { tables, figures: { training: panels([charts], 260, 220) } };
}
