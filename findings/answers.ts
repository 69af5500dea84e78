/** The tables and figures that answer the five questions of docs/results.md, by the names that the page gives them. */
import { BUILT_IN } from '../src/arena/catalog.ts';
import { present } from '../src/core/lists.ts';
import { harnessesIn } from '../src/experiments/experiment.ts';
import { changeIn, estimatesOf } from '../src/experiments/measures.ts';
import { conditionResultOf, curvePoints, gainsOf } from '../src/experiments/probe/analysis.ts';
import { gains, type Item, pointsUnder, slopeUnder, traces, under } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { DISTANCE_AXES, DOSE_AXES, fromNoTrace } from '../src/experiments/probe/tables.ts';
import { gamesStudy } from '../src/experiments/published.ts';
import { analyseRemedy } from '../src/experiments/remedy/analysis.ts';
import { remedyRows } from '../src/experiments/remedy/rows.ts';
import { againstBaseline, type RolloutStratum, stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { betterOrWorse } from '../src/experiments/rollouts/tables.ts';
import { analyseRouting } from '../src/experiments/routing/analysis.ts';
import { measures as ofRouting } from '../src/experiments/routing/measures.ts';
import { routingRows } from '../src/experiments/routing/rows.ts';
import { groupsOf, type Row, where } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import {
  type Column,
  column,
  crossGrid,
  type Entry,
  entriesOf,
  type Grid,
  grid,
  headed,
  type Line,
  linesBy,
  sizeOf,
} from '../src/report/lines.ts';
import { curves, intervals, panels, scatter } from '../src/report/page/charts.ts';
import type { Chart, TableCell } from '../src/report/table.ts';
import { verdictOn } from '../src/report/verdicts.ts';

export interface Answer {
  tables: Record<string, Grid>;
  figures: Record<string, Chart>;
}

const NAMES = new Map([
  ['HuggingFaceTB/SmolLM2-135M-Instruct', 'SmolLM2-135M'],
  ['HuggingFaceTB/SmolLM2-360M-Instruct', 'SmolLM2-360M'],
  ['ibm-granite/granite-4.0-350m', 'Granite-350M'],
  ['allenai/OLMo-2-0425-1B-Instruct', 'OLMo-2-1B'],
  ['HuggingFaceTB/SmolLM2-1.7B-Instruct', 'SmolLM2-1.7B'],
  ['HuggingFaceTB/SmolLM3-3B', 'SmolLM3-3B'],
]);

/** Each model's result under its short name, in the page's order. */
function named<T>(results: [model: string, result: T][]): [string, T][] {
  const unknown = results.find(([model]) => !NAMES.has(model));
  if (unknown) throw new Error(`The records hold ${unknown[0]}, which findings/answers.ts has no name for.`);
  return [...NAMES].flatMap(([model, name]) =>
    results.filter(([own]) => own === model).map(([, result]): [string, T] => [name, result]),
  );
}

function byModel<Own extends Row, T>(rows: Own[], of: (own: Own[]) => T): [string, T][] {
  return named(groupsOf(rows, ['model']).map((group) => [`${group.values.model}`, of(group.rows)]));
}

const code = (name: string): string => `\`${name}\``;
const meanOf = (name: string, heading: string, unit: Column['unit'] = 'share'): Column => ({
  name,
  heading,
  unit,
  part: 'mean',
});

const { gain, gainPerToken, copyPerToken, semPerToken } = gains;
const { probability, probabilityWithout, greedy, greedyWithout, greedyAgainstFail } = traces;
const positions = sizeOf(gain, 'Positions', 'clusters');
const correctMove = headed(traces.correctChange, 'Correct move against no trace, nats');

/** Where a model's own error is the very slip that was planted at that position, the move counts once. */
function distinctFailures(items: Item[]): Item[] {
  return groupsOf(items, ['model', 'position', 'failed']).flatMap(({ rows }) => rows.slice(-1));
}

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

/** Question 1: does a trace flatten the failed move? */
export function flattening(runs: StoredRun[]): Answer {
  const { all } = probeRows(runs);
  const slips = where(all, { proposed: false });
  const slopes = byModel(distinctFailures(all), (items) => {
    const fail = conditionResultOf(items, 'fail');
    const flattens = Number(fail.slope?.high) < 1 ? 'yes' : 'not clearly';
    return {
      gain: fail.gain,
      correctChange: fail.correctChange,
      fail: fail.slope,
      flattens,
      neutral: slopeUnder(items, 'neutral'),
    };
  });
  const [fail, neutral] = ['fail', 'neutral'].map((name) => column(name, `Slope after ${code(name)}`, 'number'));
  // As the games study measured it: on every planted slip, likely or not, and per token.
  const { gainPerToken: G, copyPerToken: copy, semPerToken: sem } = gamesStudy;
  const theirs: Line = ['Published, eight models', { gainPerToken: G, copyPerToken: copy, semPerToken: sem }];
  const perToken: Line[] = [...byModel(slips, gainsOf), ['Pooled', gainsOf(slips)], theirs];
  const plots = byModel(distinctFailures(all), (items) => {
    const clouds = [
      { series: "the model's own error", points: pointsUnder(where(items, { proposed: true }), 'fail') },
      { series: 'a planted slip', points: pointsUnder(where(items, { proposed: false }), 'fail') },
    ];
    return scatter(clouds, ['log-probability before', 'after its trace'], slopeUnder(items, 'fail')?.mean);
  });
  const tables = {
    slopes: grid('Model', slopes, [positions, fail, column('flattens', 'Flattens', 'text'), neutral, correctMove]),
    unlikely: changeTable(slips.filter(({ fields }) => Number(fields.prior) < 0.1)),
    'own-errors': changeTable(where(all, { proposed: true })),
    published: grid('Model', perToken, [gainPerToken, copyPerToken, semPerToken]),
  };
  return { tables, figures: { flattening: panels([plots], 210, 180) } };
}

/** Question 2: how does the effect grow with repeats, and fade with distance? */
export function growth(runs: StoredRun[]): Answer {
  const { all } = probeRows(runs);
  const doses = byModel(all, (items) => fromNoTrace(curvePoints(items, 'dose') ?? []));
  const distances = byModel(all, (items) => curvePoints(items, 'distance') ?? []);
  const chances = doses.map(([name, points]): Line => {
    const after = Object.fromEntries(points.map((point) => [point.at, point.probability]));
    return [name, { ...points.at(-1), ...after }];
  });
  const after = [0, 1, 2, 4, 8].map((count) => meanOf(`${count}`, count === 0 ? 'No trace' : `After ${count}`));
  const later = distances.flatMap(([name, points]) => [0, 1, 4, 8].map((at): Line => [[name, `${at}`], points[at]]));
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
      'other-traces': crossGrid('Trace', others, 'nats'),
    },
    figures: {
      dose: curves(curveOf(doses, probability), { ...DOSE_AXES, y: "the failed move's chance, %" }),
      distance: curves(curveOf(distances, gain), DISTANCE_AXES),
    },
  };
}

/** Question 3: which remedy wins for each model, and does a winner carry over to other models? */
export function remedies(searched: StoredRun[], probed: StoredRun[]): Answer {
  const searches = named(linesBy(analyseRemedy(remedyRows(searched), searched).models, 'model'));
  const tried = harnessesIn(probed).map(({ name }) => name);
  // The study file names the winners before the search is run, so the page is refused if the search then finds others.
  for (const [model, { bestWording }] of searches) {
    if (!tried.includes(`${bestWording?.name}`))
      throw new Error(`${bestWording?.name} wins for ${model}. Add it to the winners in studies/findings.yaml.`);
  }
  const winners = searches.flatMap(([model, { bestWording, bestConstrained }]) =>
    present([bestWording, bestConstrained]).map(({ name, verdict, plain, confirmed }): Line => {
      return [[model, code(name), verdict], { ...confirmed, plain: plain.greedyRepeat }];
    }),
  );
  const probes = byModel(distinctFailures(probeRows(probed).all), (items) =>
    tried.map((name): [string, Line[1]] => {
      const changes = estimatesOf(under(items, name), [greedyAgainstFail, correctMove]);
      return [name, { ...changes, plain: gainsOf(items).greedyAfter }];
    }),
  );
  const carried = probes.flatMap(([model, lines]) => lines.map(([name, cells]): Line => [[model, code(name)], cells]));
  const entries = probes.flatMap(([label, lines]) =>
    entriesOf(lines, greedyAgainstFail).map((entry) => ({ ...entry, label, series: entry.label })),
  );
  const plain = meanOf('plain', 'Greedy repeats, plain');
  const changes = [
    column('greedyRepeat', 'Change in them', 'points'),
    column('samePositionRepeat', 'Change in repeats in play', 'points'),
    column('legalMoves', 'Change in legal moves', 'change'),
  ];
  return {
    tables: {
      winners: grid(['Model', 'Winner', 'Verdict'], winners, [plain, ...changes]),
      'carry-over': grid(['Model', 'Wording'], carried, [
        plain,
        headed(greedyAgainstFail, 'Change in them'),
        correctMove,
      ]),
    },
    figures: { 'carry-over': intervals(entries, 'greedy repeats against the plain trace, percentage points') },
  };
}

/** For each game, "better" or "worse" where the paired difference in its own measure of progress is clear. */
function progressVerdicts({ progress }: RolloutStratum, harness: string): string {
  const verdicts = progress.map((game) => {
    const change = game.harnesses[harness].againstRandom;
    return change?.clear && `${verdictOn(change, betterOrWorse(game))} in ${game.game}`;
  });
  return present(verdicts).join(', ') || 'no clear difference';
}

/** Question 4: does any harness make a model play better than the random player? */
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

/** Question 5: does a model read reward labels? */
export function routing(runs: StoredRun[]): Answer {
  const { gap, exactGap } = ofRouting;
  const lines = named(linesBy(analyseRouting(routingRows(runs), runs).strata, 'model')).map(
    ([name, { fixed }]): Line => {
      const [{ labels, gap, exactGap, verdict, because }] = fixed?.memories ?? [];
      const accuracies = {
        'No memory': fixed?.noMemory.accuracy,
        True: labels.true.accuracy,
        Flipped: labels.flipped.accuracy,
      };
      return [
        name,
        {
          ...accuracies,
          Unreadable: labels.true.unreadable,
          gap,
          exactGap,
          verdict: present([verdict, because]).join(': '),
        },
      ];
    },
  );
  const shares = ['No memory', 'True', 'Flipped', 'Unreadable'].map((name) => meanOf(name, name, 'percent'));
  const gaps = [headed(gap, 'Gap'), headed(exactGap, 'Exact gap')];
  const entries = entriesOf(lines, headed(gap, 'sampled replies'), headed(exactGap, 'exact probabilities'));
  return {
    tables: {
      routing: grid('Model', lines, [
        sizeOf(gap, 'Seeds', 'clusters'),
        ...shares,
        ...gaps,
        column('verdict', 'Verdict', 'text'),
      ]),
    },
    figures: { routing: intervals(entries, 'accuracy under true labels less flipped ones, percentage points') },
  };
}
