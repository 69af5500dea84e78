import { expect, it } from 'vitest';
import { summarize } from '../../src/experiments/summary.ts';
import { noisyPlayer } from '../support/remedies.ts';
import { runExperiment } from '../support/runs.ts';

const SEARCHES = 45;

// They all keep the move, and the player takes no notice of their words. A ban is left out, as it is not useless.
const USELESS = ['different', 'moves', 'dont', 'failed', 'another', 'valid'].map((ending) => `move-${ending}`);

it('confirms a winner among useless candidates at most 7% of the time', async () => {
  const verdicts = [];
  for (let seed = 1; seed <= SEARCHES; seed++) {
    const options = {
      game: ['sokoban'],
      candidates: USELESS,
      quick: true,
      seed,
      positions: 18,
      episodes: 2,
      maxTurns: 3,
    };
    const [{ bestOverall }] = summarize([await runExperiment('remedy', options, noisyPlayer({}, seed))]);
    verdicts.push(bestOverall.verdict);
  }
  expect(verdicts).not.toContain('unfinished');
  expect(verdicts.filter((verdict) => verdict === 'confirmed').length / SEARCHES).toBeLessThanOrEqual(0.07);
});
