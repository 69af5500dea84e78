/** 95% intervals that hold with few clusters, where the bootstrap's are too narrow. */
import { mean, range } from '../core/lists.ts';
import { type Interval, type Statistics, totalsOf } from './clusters.ts';

/**
 * The 98th percentile of Student's t, from 1 degree of freedom to 39. The usual 97.5th holds for normal noise only: on
 * uniform noise from four clusters it gives over 7% false alarms.
 */
const T_QUANTILES = [
  15.8945, 4.8487, 3.4819, 2.9985, 2.7565, 2.6122, 2.5168, 2.449, 2.3984, 2.3593, 2.3281, 2.3027, 2.2816, 2.2638,
  2.2485, 2.2354, 2.2238, 2.2137, 2.2047, 2.1967, 2.1894, 2.1829, 2.177, 2.1715, 2.1666, 2.162, 2.1578, 2.1539, 2.1503,
  2.147, 2.1438, 2.1409, 2.1382, 2.1356, 2.1332, 2.1309, 2.1287, 2.1267, 2.1247,
];

/** Past the table its last entry stands, which is at most 4% too large. */
export function tQuantile(clusters: number): number {
  return T_QUANTILES[Math.min(clusters - 2, T_QUANTILES.length - 1)];
}

/** How a statistic varies from sample to sample, and how lopsided the clusters' pulls on it are. */
export interface Spread {
  variance: number;
  skewness: number;
}

/** Each statistic's spread, from leaving out one cluster at a time. NaN where that can leave it undefined. */
export function jackknife(columns: Float64Array[], statistics: Statistics): Spread[] {
  const clusters = columns[0].length;
  const totals = totalsOf(columns);
  const without = range(clusters).map((cluster) =>
    statistics(totals.map((total, term) => total - columns[term][cluster])),
  );
  return without[0].map((_, index) => {
    const values = without.map((each) => each[index]);
    const centre = mean(values);
    const moment = (power: number): number => mean(values.map((value) => (centre - value) ** power));
    return { variance: (clusters - 1) * moment(2), skewness: moment(3) / moment(2) ** 1.5 };
  });
}

export function tInterval(centre: number, variance: number, clusters: number): Interval {
  const half = tQuantile(clusters) * Math.sqrt(variance);
  return { low: centre - half, high: centre + half };
}

/** Differences smaller than this are rounding error. */
export const TIE = 1e-9;

/**
 * Counts and their shares move in steps, so a few clusters often agree by luck, and their spread says too little. This
 * is the variance of one cluster having been two steps off, where a step is the smallest gap among the clusters' means
 * and zero. It vanishes for smooth values, and makes equal clusters a clear effect from six on, as the sign test does.
 */
export function stepVariance(clusterMeans: number[]): number {
  const sorted = [0, ...clusterMeans].sort((a, b) => a - b);
  const gaps = sorted.slice(1).map((value, index) => value - sorted[index]);
  const steps = gaps.filter((gap) => gap > TIE);
  return steps.length > 0 ? ((2 * Math.min(...steps)) / clusterMeans.length) ** 2 : 0;
}

/**
 * Wilson's interval for a rate from 0 to 1, with Student's t, at the number of independent trials that would have this
 * variance. Where the clusters do not vary at all, each counts as one trial.
 */
export function wilsonInterval(rate: number, variance: number, clusters: number): Interval {
  const trials = Math.sqrt(variance) > TIE ? (rate * (1 - rate)) / variance : clusters;
  const pull = tQuantile(clusters) ** 2 / trials;
  const centre = (rate + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return { low: Math.min(rate, centre - half), high: Math.max(rate, centre + half) };
}
