// Question 3: which remedy wins for each model, and does a winner carry over to other models?
import { harnessesIn } from '../dist/src/experiments/experiment.js';
import { conditionResultOf } from '../dist/src/experiments/probe/analysis.js';
import { analyseRemedy } from '../dist/src/experiments/remedy/analysis.js';
import { intervals } from '../dist/src/report/page/charts.js';
import { byModel, markdownTable } from './common.mjs';
import { distinctFailures, pairsIn } from './flattening.mjs';

function winnersTable(searches) {
  const columns = [
    ['Model', 'text'],
    ['Winner', 'text'],
    ['Verdict', 'text'],
    ['Greedy repeats, plain', 'share'],
    ['Change in them', 'points'],
    ['Change in repeats in play', 'points'],
    ['Change in legal moves', 'change'],
  ];
  const rows = searches.flatMap(([model, [{ bestWording, bestConstrained }]]) =>
    [bestWording, bestConstrained].map(({ name, verdict, plain, confirmed }, index) => [
      index === 0 ? model : '',
      `\`${name}\``,
      verdict,
      plain.greedyRepeat.mean,
      confirmed.greedyRepeat,
      confirmed.samePositionRepeat,
      confirmed.legalMoves,
    ]),
  );
  return markdownTable(columns, rows);
}

/** The study file names the winners before the search is run, so the page is refused if the search then finds others. */
function checkTried(searches, tried) {
  for (const [model, [{ bestWording }]] of searches) {
    if (!tried.includes(bestWording.name))
      throw new Error(`${bestWording.name} wins for ${model}. Add it to the variants of studies/findings.yaml.`);
  }
}

export function remedies(runsOf) {
  const searches = byModel(analyseRemedy(runsOf('remedy')).models);
  const probed = runsOf('flattening');
  const winners = harnessesIn(probed).map(({ name }) => name);
  checkTried(searches, winners);

  const rows = [];
  const entries = [];
  for (const [model, pairs] of byModel(pairsIn(probed))) {
    const failures = distinctFailures(pairs);
    const plain = conditionResultOf(failures, 'fail');
    for (const [index, winner] of winners.entries()) {
      const { greedyAgainstFail, correctChange } = conditionResultOf(failures, winner);
      rows.push([index === 0 ? model : '', `\`${winner}\``, plain.greedy.mean, greedyAgainstFail, correctChange]);
      entries.push({ label: model, series: winner, estimate: greedyAgainstFail });
    }
  }
  const columns = [
    ['Model', 'text'],
    ['Wording', 'text'],
    ['Greedy repeats, plain', 'share'],
    ['Change in them', 'points'],
    ['Correct move against no record, nats', 'nats'],
  ];
  return {
    tables: { winners: winnersTable(searches), 'carry-over': markdownTable(columns, rows) },
    figures: {
      'carry-over': intervals(entries, 'greedy repeats against the plain record, percentage points', { scale: 100 }),
    },
  };
}
