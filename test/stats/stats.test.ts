/** The expected values are scipy's and statsmodels': see bench/oracles/statistics_values.py. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isClear, meanOf, percentile } from '../../src/stats/bootstrap.ts';
import { regress, slopeOf } from '../../src/stats/regression.ts';
import { readJson } from '../support/files.ts';

const oracle = readJson('test/fixtures/statistics.json');
const rows = oracle.y.map((y, index) => ({ cluster: `${oracle.cluster[index]}`, y, value: y, x: oracle.x[index] }));

/** Two bootstraps differ by their sampling noise, which at 10,000 resamples is under 1% of the width. */
function expectInterval(estimate, { mean, low, high }) {
  expect(estimate.mean).toBeCloseTo(mean, 10);
  expect(Math.abs(estimate.low - low)).toBeLessThan(0.025 * (high - low));
  expect(Math.abs(estimate.high - high)).toBeLessThan(0.025 * (high - low));
  expect(estimate).toMatchObject({ n: rows.length, clusters: 30, warning: undefined });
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

it('warns of few clusters, and sees no clear effect in one', () => {
  expect(meanOf(rows.filter(({ cluster }) => cluster < 5)).warning).toContain('only 5 clusters');
  expect(isClear(meanOf([{ cluster: 'a', value: 9 }]))).toBe(false);
});

it('gives no estimate where there is none', () => {
  expect([meanOf([]), slopeOf(rows.map((row) => ({ ...row, x: -0.1 })))]).toEqual([undefined, undefined]);
});

it('interpolates percentiles as NumPy does', () => {
  expect(percentile([1, 2, 4, 8], 0.975)).toBeCloseTo(7.7, 12);
});
