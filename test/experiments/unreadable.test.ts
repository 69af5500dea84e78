/** No verdict is drawn from replies that are mostly unreadable, and the reason is said. */
import { expect, it } from 'vitest';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { range } from '../../src/core/lists.ts';
import { compare } from '../../src/experiments/compare/compare.ts';
import { comparisonReport } from '../../src/experiments/compare/report.ts';
import { planRemedy } from '../../src/experiments/remedy/plan.ts';
import { reportOf } from '../../src/experiments/report.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { reportsText } from '../../src/report/terminal.ts';
import { complete, runExperiment, runWith } from '../support/runs.ts';
import { scripted } from '../support/scripted.ts';

const REASON = 'most replies are unreadable';
const CLAIM = /clearly|a clear|confirmed|follows the labels/;

/** It never writes a move. It says the same each time, unless it is shown the legal moves or a description. */
function babbler() {
  let calls = 0;
  const varies = ({ messages }) => /Legal moves|ttempt 1/.test(JSON.stringify(messages));
  return scripted((prompt) => (varies(prompt) ? `Sorry ${calls++}` : 'Sorry'), {
    can: { score: false, constrain: false, rawPrompts: false },
  });
}

it('in the search for a remedy by free play', async () => {
  const plan = planRemedy(
    { game: ['sokoban'] },
    { catalog: BUILT_IN, notify() {}, models: ['openai:any'], maxCalls: 300 },
  );
  const [found] = summarize([await complete(plan, babbler())]);
  expect(found.bestOverall.confirmed.samePositionRepeat.high).toBeLessThan(0);
  expect(found.bestOverall).toMatchObject({ verdict: 'cannot tell', because: REASON });
  expect(found.findings).toEqual([expect.stringContaining(REASON)]);
});

it('in free play, and in a comparison of it', async () => {
  const play = (harness) => runExperiment('rollouts', { game: ['connect4'], harness, maxTurns: 5 }, babbler());
  const [summary] = summarize([await play(['verbatim', 'abstract'])]);
  const [{ contrasts, againstRandom }] = summary.strata;
  for (const change of [contrasts[0].exactRepeat, againstRandom.verbatim.legalMoves]) {
    expect(change.high).toBeLessThan(0);
    expect(change).toMatchObject({ clear: false, withheld: REASON });
  }
  const [compared] = compare(await play(['verbatim']), await play(['abstract'])).comparisons;
  for (const report of [reportOf(summary), comparisonReport(compared)]) {
    expect(report.findings.join()).toMatch(new RegExp(REASON, 'i'));
    expect(report.findings.join()).not.toMatch(CLAIM);
    expect(reportsText([report], 200, true)).toContain(`? no verdict, as ${REASON}`);
  }
});

it('in routing, where one label alone makes the replies unreadable', () => {
  const trials = (flipped) =>
    Object.entries({ true: 'a', flipped }).flatMap(([labels, choice]) =>
      range(10).map((seed) => {
        const trial = { experiment: 'fixed', temperature: 0, memory: 8, trial: 1, input: 'x', right: 'a', reply: '' };
        return { ...trial, labels, seed, choice };
      }),
    );
  const [mute, steady] = [null, 'a'].map((choice) =>
    runWith('routing', trials(choice), { fixed: { choices: '["a","b"]' } }),
  );
  const [{ gap, strata }] = summarize([mute]);
  expect(gap).toMatchObject({ mean: 100, clear: false });
  expect(strata[0].fixed.memories[0]).toMatchObject({ verdict: 'cannot tell', because: REASON });
  expect(compare(mute, steady).comparisons[0].difference.gap).toMatchObject({ clear: false, withheld: REASON });
});
