/** Question 3: which remedy wins for each model, and does a winner carry over to other models? */
import { present } from '../src/core/lists.ts';
import { harnessesIn } from '../src/experiments/experiment.ts';
import { estimatesOf } from '../src/experiments/measures.ts';
import { gainsOf } from '../src/experiments/probe/analysis.ts';
import { traces, under } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { analyseRemedy } from '../src/experiments/remedy/analysis.ts';
import { remedyRows } from '../src/experiments/remedy/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { column, entriesOf, grid, headed, type Line, linesBy } from '../src/report/lines.ts';
import { intervals } from '../src/report/page/charts.ts';
import { type Answer, byModel, code, correctMove, distinctFailures, meanOf, named } from './common.ts';

const { greedyAgainstFail } = traces;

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
