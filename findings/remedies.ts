/** Question 3: which remedy wins for each model, and does a winner carry over to other models? */
import { present } from '../src/core/lists.ts';
import { harnessesIn } from '../src/experiments/experiment.ts';
import { changeIn, differencesOf, estimatesOf } from '../src/experiments/measures.ts';
import { traces, under } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { analyseRemedy } from '../src/experiments/remedy/analysis.ts';
import { remedyRows } from '../src/experiments/remedy/rows.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { pairOf } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { column, entriesOf, type Grid, grid, headed, type Line, linesBy } from '../src/report/lines.ts';
import { intervals } from '../src/report/page/charts.ts';
import {
  type Answer,
  byModel,
  code,
  correctMove,
  distinctFailures,
  harnessTable,
  meanOf,
  named,
  traceTable,
  underModels,
} from './common.ts';
import type { RunsOf } from './records.ts';

const { greedyAgainstFail } = traces;

/** Each sham less the wording that it is a sham of, on the same failures. */
function shamTable(runs: StoredRun[], wordings: string[]): Grid {
  const shown = [headed(traces.greedy, 'Greedy repeats'), headed(correctMove, 'Correct move, nats')];
  const models = byModel(distinctFailures(probeRows(runs).all), (items) => items);
  const lines = underModels(models, (items) =>
    wordings.map((name) => {
      const shams = under(items, `${name}-sham`);
      const pairs = under(items, name).map((row, index) => pairOf(row, shams[index]));
      return [code(name), differencesOf(pairs, shown)];
    }),
  );
  return grid(['Model', 'The sham less'], lines, shown.map(changeIn));
}

export function remedies(runsOf: RunsOf): Answer {
  const [searched, probed] = ['remedy', 'flattening'].map(runsOf);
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
    tried.map((name): Line => [name, estimatesOf(under(items, name), [greedyAgainstFail])]),
  );
  const entries = probes.flatMap(([label, lines]) =>
    entriesOf(lines, greedyAgainstFail).map((entry) => ({ ...entry, label, series: entry.label })),
  );
  const plain = meanOf('plain', 'Greedy repeats, plain');
  const changes = [
    column('greedyRepeat', 'Change in them', 'points'),
    column('samePositionRepeat', 'Change in repeats in play', 'points'),
    column('legalMoves', 'Change in legal moves', 'change'),
  ];
  const withShams = tried.flatMap((name) => [name, `${name}-sham`]);
  return {
    tables: {
      winners: grid(['Model', 'Winner', 'Verdict'], winners, [plain, ...changes]),
      'carry-over': traceTable(probed, tried),
      sham: traceTable(runsOf('sham'), withShams),
      'sham-less-winner': shamTable(runsOf('sham'), tried),
      'sham-play': harnessTable(runsOf('sham-play'), [ofPlay.exactRepeat, ofPlay.legalMoves]),
    },
    figures: { 'carry-over': intervals(entries, 'greedy repeats against the plain trace, percentage points') },
  };
}
