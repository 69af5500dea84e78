/** Question 2: how does the effect grow with repeats, and fade with distance? */
import { conditionResultOf, curvePoints } from '../src/experiments/probe/analysis.ts';
import { gains, traces } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { DISTANCE_AXES, DOSE_AXES, fromNoTrace } from '../src/experiments/probe/tables.ts';
import { crossGrid, type Entry, entriesOf, grid, headed, type Line, linesBy, sizeOf } from '../src/report/lines.ts';
import { curves } from '../src/report/page/charts.ts';
import { type Answer, byModel, code, meanOf } from './common.ts';
import type { RunsOf } from './records.ts';

const { gain } = gains;
const { probability, greedy } = traces;
const positions = sizeOf(gain, 'Positions', 'clusters');

export function growth(runsOf: RunsOf): Answer {
  const { all } = probeRows(runsOf('curves'));
  const doses = byModel(all, (items) => fromNoTrace(curvePoints(items, 'dose') ?? []));
  const distances = byModel(all, (items) => curvePoints(items, 'distance') ?? []);
  const chances = doses.map(([name, points]): Line => {
    const after = Object.fromEntries(points.map((point) => [point.at, point.probability]));
    return [name, { ...points.at(-1), ...after }];
  });
  const after = [0, 1, 2, 4, 8].map((count) => meanOf(`${count}`, count === 0 ? 'No trace' : `After ${count}`));
  const later = distances.flatMap(([name, points]) => [0, 1, 4, 8].map((at): Line => [[name, `${at}`], points[at]]));
  const withPooled: typeof distances = [...distances, ['Pooled', curvePoints(all, 'distance') ?? []]];
  const eighth = withPooled.map(([name, points]): Line => [name, points[8]]);
  const others = byModel(all, (items) => {
    const names = ['abstract', 'marker', 'instruction', 'echo', 'twice', 'other'];
    return Object.fromEntries(names.map((name) => [code(name), conditionResultOf(items, name).againstFail]));
  });
  const curveOf = (models: typeof doses, shown: typeof gain | typeof probability): Entry[] =>
    models.flatMap(([name, points]) => entriesOf(linesBy(points, 'at'), headed(shown, name)));
  const fading = headed(traces.gainChange, 'Change since the trace, same positions');
  return {
    tables: {
      dose: grid('Model', chances, [positions, ...after, headed(greedy, 'Greedy after 8')]),
      distance: grid(['Model', 'Turns since'], later, [positions, gain, fading]),
      'after-eight-turns': grid('Model', eighth, [
        sizeOf(gain, 'Items'),
        meanOf('probabilityWithout', 'Chance without the trace'),
        meanOf('probability', 'Chance with it'),
        headed(greedy, 'Greedy with it'),
      ]),
      'other-traces': crossGrid('Trace', others, 'nats'),
    },
    figures: {
      dose: curves(curveOf(doses, probability), { ...DOSE_AXES, y: "the failed move's chance, %" }),
      distance: curves(curveOf(distances, gain), DISTANCE_AXES),
    },
  };
}
