/** An estimate with its 95% interval, by the method that holds for its number of clusters, and the verdict that follows. */
import { bootstrap } from './bootstrap.ts';
import { clusterSums, type Interval, type Statistics, type Terms, totalsOf } from './clusters.ts';
import { jackknife, stepVariance, TIE, tInterval, wilsonInterval } from './few-clusters.ts';
import { stretchedForSkew } from './skew.ts';

const RESAMPLES = 10_000;
const NORMAL_QUANTILE = 1.96;

/** The studies' percentile bootstrap is used from this many clusters. */
export const BOOTSTRAP_CLUSTERS = 40;

export interface Estimate extends Interval {
  mean: number;
  /** How many values it rests on, and in how many clusters. */
  n: number;
  clusters: number;
  /** The interval excludes zero or, for an accuracy, chance. Never true of another plain rate. */
  clear: boolean;
  /** With `none`, the interval is all that the quantity can be. */
  method: 'bootstrap' | 't' | 'wilson' | 'none';
  warning?: string;
  /** Why it is not clear, whatever its interval. */
  withheld?: string;
}

/** What a quantity can be, and the value that would mean no effect, if it has one. */
export interface Scale {
  least: number;
  most: number;
  noEffect?: number;
  /** Of the bootstrap, where a study used another number than the usual. */
  resamples?: number;
}

/** JSON has no infinity, so the largest number stands for it. */
const UNBOUNDED = Number.MAX_VALUE;

export const EFFECT: Scale = { least: -UNBOUNDED, most: UNBOUNDED, noEffect: 0 };
/** A quantity of either sign, for which zero means nothing special. */
export const SIGNED: Scale = { least: -UNBOUNDED, most: UNBOUNDED };
export const COUNT: Scale = { least: 0, most: UNBOUNDED };
export const RATE: Scale = { least: 0, most: 1 };
export const RATE_DIFFERENCE: Scale = { least: -1, most: 1, noEffect: 0 };

export interface IntervalOptions {
  /** The interval reaches at least this far to each side, for an error that the clusters' spread does not show. */
  leastReach?: number;
  /** Without the allowances for skew, and for rare differences among many clusters. */
  rough?: boolean;
}

type MethodInterval = Interval & Pick<Estimate, 'method'>;

const NO_INTERVAL: MethodInterval = { low: Number.NaN, high: Number.NaN, method: 'none' };

function reaching({ low, high }: Interval, centre: number, reach: number): Interval {
  return { low: Math.min(low, centre - reach), high: Math.max(high, centre + reach) };
}

function withVerdict(
  sample: Pick<Estimate, 'mean' | 'n' | 'clusters'>,
  found: MethodInterval,
  { least, most, noEffect }: Scale,
  leastReach = 0,
): Estimate {
  const { mean, ...size } = sample;
  if (!Number.isFinite(found.low + found.high)) {
    const warning = 'too few clusters for an interval';
    return { mean, low: least, high: most, ...size, clear: false, method: 'none', warning };
  }
  const wide = reaching(found, mean, leastReach);
  const low = Math.max(least, wide.low);
  const high = Math.min(most, wide.high);
  const clear = noEffect !== undefined && (low > noEffect || high < noEffect);
  return { mean, low, high, ...size, clear, method: found.method };
}

/** Effects that are functions of the terms' sums. One that is not defined on the whole sample gives no estimate. */
export function effectsOf(observations: Terms[], statistics: Statistics, leastReach = 0): (Estimate | undefined)[] {
  if (observations.length === 0) return [];
  const columns = clusterSums(observations);
  const clusters = columns[0].length;
  const spreads = jackknife(columns, statistics);
  const resampled = clusters >= BOOTSTRAP_CLUSTERS ? bootstrap(columns, statistics, RESAMPLES) : undefined;
  return statistics(totalsOf(columns)).map((mean, index) => {
    if (!Number.isFinite(mean)) return undefined;
    // One cluster has no quantile of t, and so gives no interval.
    const plain = resampled?.[index] ?? tInterval(mean, spreads[index].variance, clusters);
    const interval = stretchedForSkew(plain, spreads[index], clusters);
    const sample = { mean, n: observations.length, clusters };
    return withVerdict(sample, { ...interval, method: resampled ? 'bootstrap' : 't' }, EFFECT, leastReach);
  });
}

const meanOfSums: Statistics = ([total, count]) => [total / count];

function intervalOfMean(
  mean: number,
  columns: Float64Array[],
  { least, most, resamples = RESAMPLES }: Scale,
  { rough }: IntervalOptions,
): MethodInterval {
  const [totals, counts] = columns;
  const clusters = totals.length;
  if (clusters === 1) return NO_INTERVAL;
  const [spread] = jackknife(columns, meanOfSums);
  const means = Array.from(totals, (total, cluster) => total / counts[cluster]).sort((a, b) => a - b);
  const step = stepVariance(means);
  // Clusters that span half of all that a bounded measure can be, as wins and ties do, leave no long tail to miss.
  const shownItsTail = means[clusters - 1] - means[0] >= most / 2 - least / 2;
  const stretched = (plain: Interval): Interval =>
    rough || shownItsTail ? plain : stretchedForSkew(plain, spread, clusters);
  if (clusters >= BOOTSTRAP_CLUSTERS) {
    const [interval] = bootstrap(columns, meanOfSums, resamples);
    // Where only four clusters differ from zero, all one way, the bootstrap alone would take that for an effect.
    const reach = rough || least === 0 ? 0 : NORMAL_QUANTILE * Math.sqrt(spread.variance + step);
    // Equal clusters, as at a rate of 0, give the bootstrap nothing to resample.
    if (interval.high - interval.low > TIE)
      return { ...stretched(reaching(interval, mean, reach)), method: 'bootstrap' };
  }
  const bounded = most < UNBOUNDED;
  if (bounded && least === 0) {
    const { low, high } = wilsonInterval(mean / most, spread.variance / most ** 2, clusters);
    return { low: most * low, high: most * high, method: 'wilson' };
  }
  // Two clusters that each hold all of a rate or none of it agree by luck one time in eight.
  if (bounded && clusters === 2) return NO_INTERVAL;
  // A few clusters that are all zero say nothing of how far another might be.
  if (!bounded && step === 0 && clusters < BOOTSTRAP_CLUSTERS) return NO_INTERVAL;
  if (bounded && step === 0) {
    // No cluster differs, so the difference is at most the share of clusters that may.
    const reach = most * wilsonInterval(0, 0, clusters).high;
    return { low: -reach, high: reach, method: 'wilson' };
  }
  return { ...stretched(tInterval(mean, spread.variance + step, clusters)), method: 't' };
}

/** The mean of a measure over the rows that have it. NaN, which arithmetic on a missing score gives, is not having it. */
export function meanOver<Row extends { cluster: string }>(
  rows: readonly Row[],
  measure: (row: Row) => number | boolean | undefined,
  scale: Scale = EFFECT,
  options: IntervalOptions = {},
): Estimate | undefined {
  const observations = rows
    .map((row) => ({ cluster: row.cluster, terms: [Number(measure(row)), 1] }))
    .filter(({ terms: [value] }) => !Number.isNaN(value));
  if (observations.length === 0) return undefined;
  const columns = clusterSums(observations);
  const [mean] = meanOfSums(totalsOf(columns));
  const sample = { mean, n: observations.length, clusters: columns[0].length };
  return withVerdict(sample, intervalOfMean(mean, columns, scale, options), scale, options.leastReach);
}
