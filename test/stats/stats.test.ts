/** The expected values are scipy's and statsmodels': see bench/oracles/statistics_values.py. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { percentile } from '../../src/stats/bootstrap.ts';
import { EFFECT, meanOver, RATE } from '../../src/stats/estimate.ts';
import { tQuantile } from '../../src/stats/few-clusters.ts';
import { regress, slopeOf } from '../../src/stats/regression.ts';
import { readJson } from '../support/files.ts';

const oracle = readJson('test/fixtures/statistics.json');
const rows = oracle.y.map((y, index) => ({ cluster: `${oracle.cluster[index]}`, y, value: y, x: oracle.x[index] }));
const meanOf = (given, scale = EFFECT, options = {}) => meanOver(given, ({ value }) => value, scale, options);
const onePerCluster = (values) => values.map((value, cluster) => ({ cluster: `${cluster}`, value }));

/** How far each end lies beyond scipy's, as a share of the width. Two bootstraps' sampling noise is under 1% of it. */
function beyond(estimate, { mean, low, high }) {
  expect(estimate).toMatchObject({ mean: expect.closeTo(mean, 10), n: rows.length, clusters: 40, method: 'bootstrap' });
  return [low - estimate.low, estimate.high - high].map((distance) => distance / (high - low));
}

it("gives scipy's cluster bootstrap of a mean and of a slope, and then only widens it", () => {
  for (const share of beyond(meanOf(rows, EFFECT, { rough: true }), oracle.mean))
    expect(Math.abs(share)).toBeLessThan(0.025);
  const slope = slopeOf(rows.map((row) => ({ ...row, x: row.x[0] })));
  for (const shares of [beyond(meanOf(rows), oracle.mean), beyond(slope, oracle.slope)]) {
    expect(Math.min(...shares)).toBeGreaterThan(-0.025);
    expect(Math.min(...shares)).toBeLessThan(0.05);
  }
});

it('stretches an interval towards the long tail, whichever way that lies', () => {
  const values = range(20).map((index) => 1.3 ** index);
  const [plain, right] = [true, false].map((rough) => meanOf(onePerCluster(values), EFFECT, { rough }));
  const left = meanOf(onePerCluster(values.map((value) => -value)));
  expect([right.low, right.high > plain.high]).toEqual([plain.low, true]);
  expect([left.low, left.high]).toEqual([expect.closeTo(-right.high, 9), expect.closeTo(-right.low, 9)]);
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

it('gives no estimate where there is none', () => {
  expect([meanOf([]), slopeOf(rows.map((row) => ({ ...row, x: -0.1 })))]).toEqual([undefined, undefined]);
});

it('interpolates percentiles as NumPy does', () => {
  expect(percentile([1, 2, 4, 8], 0.975)).toBeCloseTo(7.7, 12);
});
