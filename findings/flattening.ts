/** Question 1: does a trace flatten the failed move? */
import { estimatesOf } from '../src/experiments/measures.ts';
import { conditionResultOf, gainsOf } from '../src/experiments/probe/analysis.ts';
import { gains, type Item, pointsUnder, slopeUnder, traces, under } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { where } from '../src/experiments/rows.ts';
import { column, type Grid, grid, headed, type Line, sizeOf } from '../src/report/lines.ts';
import { panels, scatter } from '../src/report/page/charts.ts';
import type { Chart } from '../src/report/table.ts';
import { type Answer, byModel, correctMove, distinctFailures, meanOf } from './common.ts';
import type { RunsOf } from './records.ts';

const { gain, gainPerToken, copyPerToken, semPerToken } = gains;
const { probability, probabilityWithout, greedy, greedyWithout } = traces;
const positions = sizeOf(gain, 'Positions', 'clusters');

function changeTable(items: Item[]): Grid {
  const lines = byModel(items, (own) =>
    estimatesOf(under(own, 'fail'), [gain, probability, probabilityWithout, greedy, greedyWithout]),
  );
  const chances = [meanOf('probabilityWithout', 'Chance before'), meanOf('probability', 'Chance after')];
  return grid('Model', lines, [
    positions,
    gain,
    ...chances,
    meanOf('greedyWithout', 'Greedy before'),
    headed(greedy, 'Greedy after'),
  ]);
}

function slopeTable(failures: Item[]): Grid {
  const lines = byModel(failures, (items) => {
    const { gain, correctChange, slope } = conditionResultOf(items, 'fail');
    const flattens = slope && slope.high < 1 ? 'yes' : 'not clearly';
    return { gain, correctChange, slope, flattens, neutral: slopeUnder(items, 'neutral') };
  });
  return grid('Model', lines, [
    positions,
    column('slope', 'Slope after `fail`', 'number'),
    column('flattens', 'Flattens', 'text'),
    column('neutral', 'Slope after `neutral`', 'number'),
    correctMove,
  ]);
}

/** As the games study measured it: on every planted slip, likely or not, and per token. */
function perTokenTable(slips: Item[]): Grid {
  return grid(
    'Model',
    [...byModel(slips, gainsOf), ['Pooled', gainsOf(slips)]],
    [gainPerToken, copyPerToken, semPerToken],
  );
}

/** G per token where the field is true, and where it is false. */
function splitTable(slips: Item[], field: string, yes: string, no: string): Grid {
  const sidesOf = (items: Item[]): Line[1] => ({
    [yes]: gainsOf(where(items, { [field]: true })).gainPerToken,
    [no]: gainsOf(where(items, { [field]: false })).gainPerToken,
  });
  const columns = [yes, no].map((name) => column(name, name, 'nats'));
  return grid('Model', [...byModel(slips, sidesOf), ['Pooled', sidesOf(slips)]], columns);
}

/** One line is fitted to all of a model's failures. */
function panelOf(failures: Item[]): Chart {
  const clouds = [
    { series: "the model's own error", points: pointsUnder(where(failures, { proposed: true }), 'fail') },
    { series: 'a planted slip', points: pointsUnder(where(failures, { proposed: false }), 'fail') },
  ];
  return scatter(clouds, ['log-probability before', 'after its trace'], slopeUnder(failures, 'fail')?.mean);
}

export function flattening(runsOf: RunsOf): Answer {
  const { all } = probeRows(runsOf('flattening'));
  const failures = distinctFailures(all);
  const slips = where(all, { proposed: false });
  const unlikely = slips.filter(({ fields }) => Number(fields.prior) < 0.1);
  const tables = {
    slopes: slopeTable(failures),
    unlikely: changeTable(unlikely),
    'unlikely-on-board': changeTable(where(unlikely, { offBoard: false })),
    'off-board': splitTable(slips, 'offBoard', 'Off the board', 'On the board'),
    played: splitTable(slips, 'inPrefix', 'Already played', 'New'),
    'own-errors': changeTable(where(all, { proposed: true })),
    'per-token': perTokenTable(slips),
  };
  return { tables, figures: { flattening: panels([byModel(failures, panelOf)], 210, 180) } };
}
