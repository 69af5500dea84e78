/** The expected values are scipy's and statsmodels': see bench/oracles/statistics_values.py. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { percentile } from '../../src/stats/bootstrap.ts';
import { EFFECT, meanOver, RATE, RATE_DIFFERENCE } from '../../src/stats/estimate.ts';
import { tQuantile } from '../../src/stats/few-clusters.ts';
import { regress, slopeOf } from '../../src/stats/regression.ts';
import { readJson } from '../support/files.ts';

const oracle = readJson('test/fixtures/statistics.json');
const rows = oracle.y.map((y, index) => ({ cluster: `${oracle.cluster[index]}`, y, value: y, x: oracle.x[index] }));
const meanOf = (given, scale = EFFECT, resamples = undefined) =>
  meanOver(given, ({ value }) => value, scale, resamples);
const onePerCluster = (values) => values.map((value, cluster) => ({ cluster: `${cluster}`, value }));

/** Two bootstraps differ by their sampling noise, which at 10,000 resamples is under 1% of the width. */
function expectInterval(estimate, { mean, low, high }) {
  expect(estimate.mean).toBeCloseTo(mean, 10);
  expect(Math.abs(estimate.low - low)).toBeLessThan(0.025 * (high - low));
  expect(Math.abs(estimate.high - high)).toBeLessThan(0.025 * (high - low));
  expect(estimate).toMatchObject({ n: rows.length, clusters: 40, method: 'bootstrap' });
}

it("gives scipy's cluster bootstrap of a mean and of a slope", () => {
  expectInterval(meanOf(rows), oracle.mean);
  expectInterval(slopeOf(rows.map((row) => ({ ...row, x: row.x[0] }))), oracle.slope);
});

it("gives statsmodels' coefficients and clustered errors, and drops a term that adds nothing", () => {
  const { coefficients, dropped } = regress(
    ['a', 'b', 'sum', 'constant'],
    rows.map((row) => ({ ...row, x: [...row.x, row.x[0] + row.x[1], 3] })),
  );
  expect(dropped).toEqual(['sum', 'constant']);
  for (const [term, { mean, standardError }] of coefficients.entries()) {
    expect(mean).toBeCloseTo(oracle.coefficients[term], 9);
    expect(standardError).toBeCloseTo(oracle.standardErrors[term], 9);
  }
  expect(coefficients).toHaveLength(3);
});

it('does not narrow when rows are repeated within their clusters, nor change with their order', () => {
  const { low, high } = meanOf(rows);
  fc.assert(
    fc.property(fc.shuffledSubarray([...rows, ...rows], { minLength: 2 * rows.length }), (shuffled) => {
      expect(meanOf(shuffled)).toMatchObject({ low: expect.closeTo(low, 9), high: expect.closeTo(high, 9) });
    }),
    { numRuns: 5 },
  );
});

it('sees no clear effect in one cluster', () => {
  expect(meanOf(onePerCluster([9]))).toMatchObject({ mean: 9, clear: false, method: 'none' });
});

it("has scipy's quantiles of t", () => {
  for (const [index, quantile] of oracle.tQuantiles.entries()) expect(tQuantile(index + 2)).toBeCloseTo(quantile, 3);
});

it.each(oracle.wilson)("gives $hits of $trials Wilson's interval, and no verdict", ({ hits, trials, low, high }) => {
  const estimate = meanOf(onePerCluster(range(trials).map((trial) => trial < hits)), RATE);
  expect(estimate).toMatchObject({ low: expect.closeTo(low, 2), high: expect.closeTo(high, 2), clear: false });
  expect(estimate.high - estimate.low).toBeGreaterThan(0.05);
});

it('calls an accuracy clear only when its interval excludes chance', () => {
  const accuracy = (hits) => meanOf(onePerCluster(range(20).map((trial) => trial < hits)), { ...RATE, noEffect: 0.25 });
  expect([accuracy(6).clear, accuracy(14).clear]).toEqual([false, true]);
});

describe('false alarms on pure noise, from 2 to 40 clusters', () => {
  const normal = ({ float }) => Math.sqrt(-2 * Math.log(1 - float())) * Math.cos(2 * Math.PI * float());
  const share = ({ float }, rate, trials) => range(trials).filter(() => float() < rate).length / trials;
  const difference = (rate, trials) => (random) => [share(random, rate, trials) - share(random, rate, trials)];
  const unequalClusters = (random) => {
    const shared = normal(random);
    return range(1 + Math.floor(5 * random.float())).map(() => shared + normal(random));
  };

  function shareClear(scale, drawCluster, clusters) {
    const random = seeded('noise', clusters);
    const clear = range(2000).filter(() => {
      const noise = range(clusters).flatMap((at) => drawCluster(random).map((value) => ({ cluster: `${at}`, value })));
      return meanOf(noise, scale, 2000).clear;
    });
    return clear.length / 2000;
  }

  it.each([
    ['a mean of normal noise', EFFECT, (random) => [normal(random)]],
    ['a mean of uniform noise', EFFECT, ({ float }) => [float() - 0.5]],
    ['a mean over unequal clusters', EFFECT, unequalClusters],
    ['a difference of rates from one trial each', RATE_DIFFERENCE, difference(0.5, 1)],
    ['a difference of rare rates', RATE_DIFFERENCE, difference(0.1, 3)],
    ['a difference of rates from ten trials each', RATE_DIFFERENCE, difference(0.5, 10)],
  ])('are at most 7%% for %s', (_, scale, drawCluster) => {
    const alarms = range(39).map((index) => [index + 2, shareClear(scale, drawCluster, index + 2)]);
    expect(alarms.filter(([, rate]) => rate > 0.07)).toEqual([]);
  });

  it('are not bought by missing real effects', () => {
    expect(shareClear(EFFECT, (random) => [1.5 + normal(random)], 8)).toBeGreaterThan(0.9);
  });
});

it('gives no estimate where there is none', () => {
  expect([meanOf([]), slopeOf(rows.map((row) => ({ ...row, x: -0.1 })))]).toEqual([undefined, undefined]);
});

it('interpolates percentiles as NumPy does', () => {
  expect(percentile([1, 2, 4, 8], 0.975)).toBeCloseTo(7.7, 12);
});
