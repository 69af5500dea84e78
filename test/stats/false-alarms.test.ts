/** How often pure noise is called a clear effect, at each size from 2 to 40 clusters. */
import { expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { EFFECT, meanOver, RATE_DIFFERENCE } from '../../src/stats/estimate.ts';

const TRIALS = 2000;

const normal = ({ float }) => Math.sqrt(-2 * Math.log(1 - float())) * Math.cos(2 * Math.PI * float());
const share = ({ float }, rate, trials) => range(trials).filter(() => float() < rate).length / trials;
const difference = (rate, trials) => (random) => [share(random, rate, trials) - share(random, rate, trials)];

function unequalClusters(random) {
  const shared = normal(random);
  return range(1 + Math.floor(5 * random.float())).map(() => shared + normal(random));
}

function shareClear(scale, drawCluster, clusters) {
  const random = seeded('noise', clusters);
  const names = range(clusters).map(String);
  const clear = range(TRIALS).filter(() => {
    const noise = names.flatMap((cluster) => drawCluster(random).map((value) => ({ cluster, value })));
    return meanOver(noise, ({ value }) => value, scale, 2000).clear;
  });
  return clear.length / TRIALS;
}

const USUAL = [
  ['a mean of normal noise', EFFECT, (random) => [normal(random)]],
  ['a difference of rates from one trial each', RATE_DIFFERENCE, difference(0.5, 1)],
];

/** These take half a minute, so only `.ci/run` adds them. */
const FURTHER = [
  ['a mean of uniform noise', EFFECT, ({ float }) => [float() - 0.5]],
  ['a mean over unequal clusters', EFFECT, unequalClusters],
  ['a difference of rare rates', RATE_DIFFERENCE, difference(0.1, 3)],
  ['a difference of rates from ten trials each', RATE_DIFFERENCE, difference(0.5, 10)],
];

it.each(process.env.BACKFIRE_TEST_EXTRAS ? FURTHER : USUAL)(
  'raises false alarms at most 7 times in 100 for %s',
  (_, scale, drawCluster) => {
    const alarms = range(39).map((index) => [index + 2, shareClear(scale, drawCluster, index + 2)]);
    expect(alarms.filter(([, rate]) => rate > 0.07)).toEqual([]);
  },
);

it('still finds a real effect in eight clusters', () => {
  expect(shareClear(EFFECT, (random) => [1.5 + normal(random)], 8)).toBeGreaterThan(0.9);
});
