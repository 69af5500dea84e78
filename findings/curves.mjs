// Question 2: how does the effect grow with repeats, and fade with distance?
import { conditionResultOf } from '../dist/src/experiments/probe/analysis.js';
import { curvePoints } from '../dist/src/experiments/probe/curve-points.js';
import { CURVE_LENGTH } from '../dist/src/experiments/probe/curves.js';
import { curves as curveChart } from '../dist/src/report/page/charts.js';
import { byModel, markdownTable } from './common.mjs';
import { pairsIn } from './flattening.mjs';

const OTHER_RECORDS = ['abstract', 'marker', 'instruction', 'echo', 'twice', 'other'];

function doseOf(models) {
  const points = models.map(([name, pairs]) => {
    const own = curvePoints(pairs, 'dose');
    return [name, [own[0].probabilityWithout, ...own.map(({ probability }) => probability)], own.at(-1).greedy];
  });
  const shown = [0, 1, 2, 4, CURVE_LENGTH];
  const columns = [
    ['Model', 'text'],
    ['Positions', 'count'],
    ...shown.map((records) => [records === 0 ? 'No record' : `After ${records}`, 'share']),
    [`Greedy after ${CURVE_LENGTH}`, 'share'],
  ];
  const rows = points.map(([name, chances, greedy]) => [
    name,
    greedy.clusters,
    ...shown.map((records) => chances[records].mean),
    greedy,
  ]);
  const lines = points.flatMap(([series, chances]) => chances.map((estimate, x) => ({ series, x, estimate })));
  const axes = {
    x: 'records of the failure',
    y: "the failed move's chance, %",
    xDomain: [0, CURVE_LENGTH],
    yDomain: [0, 100],
    scale: 100,
  };
  return { table: markdownTable(columns, rows), chart: curveChart(lines, axes) };
}

function distanceOf(models) {
  const points = models.map(([name, pairs]) => [name, curvePoints(pairs, 'distance')]);
  const columns = [
    ['Model', 'text'],
    ['Turns since', 'count'],
    ['Positions', 'count'],
    ['G', 'nats'],
    ['Change since the record, same positions', 'nats'],
  ];
  const rows = points.flatMap(([name, own]) =>
    [0, 1, 4, CURVE_LENGTH].map((turns) => {
      const { gain, gainChange } = own[turns];
      return [turns === 0 ? name : '', turns, gain.clusters, gain, gainChange];
    }),
  );
  const lines = points.flatMap(([series, own]) => own.map(({ at, gain }) => ({ series, x: at, estimate: gain })));
  const axes = { x: 'legal turns since the record', y: 'G, nats', xDomain: [0, CURVE_LENGTH], level: 0 };
  return { table: markdownTable(columns, rows), chart: curveChart(lines, axes) };
}

function otherRecordsTable(models) {
  const rows = OTHER_RECORDS.map((condition) => [
    `\`${condition}\``,
    ...models.map(([, pairs]) => conditionResultOf(pairs, condition).againstFail),
  ]);
  return markdownTable([['Record', 'text'], ...models.map(([name]) => [name, 'nats'])], rows);
}

export function curves(runsOf) {
  const models = byModel(pairsIn(runsOf('curves')));
  const dose = doseOf(models);
  const distance = distanceOf(models);
  return {
    tables: { dose: dose.table, distance: distance.table, 'other-records': otherRecordsTable(models) },
    figures: { dose: dose.chart, distance: distance.chart },
  };
}
