/** Allowances for skewed measures, on which the t interval and the percentile bootstrap both fall short on one side. */
import { mean } from '../core/lists.ts';
import { clusterSums, type Interval } from './clusters.ts';
import { type Spread, tQuantile } from './few-clusters.ts';

/**
 * Stretches an interval towards its long tail by Johnson's (1978) term, and never shortens the other side. The samples
 * that mislead are those that missed the tail, and so look less skewed than the measure is. Hence their skewness counts
 * up to three times, and under twelve clusters some is assumed. Both amounts were set on simulated lognormal noise.
 */
export function stretchedForSkew({ low, high }: Interval, { variance, skewness }: Spread, clusters: number): Interval {
  if (!Number.isFinite(skewness)) return { low, high };
  const seen = skewness * Math.min(3, 1 + 24 / clusters);
  const assumed = Math.max(0, (12 - clusters) / 6);
  // The quantile for two clusters is so large that its square would swamp all else.
  const stretch = (Math.sqrt(variance / clusters) * (2 * tQuantile(Math.max(3, clusters)) ** 2 + 1)) / 6;
  return { low: low - stretch * Math.max(0, assumed - seen), high: high + stretch * Math.max(0, assumed + seen) };
}

/** One playout, and the mean of several by another player from the same start. */
export interface AgainstPlayouts {
  cluster: string;
  single: number;
  average: number;
}

/**
 * How far the mean difference may lie from zero if both players are the same. A rare event, such as a win, shows in the
 * averages long before it shows in the single playouts, and until then the differences are small and all of one sign.
 * So their variance is taken from the averages: the binomial one for a rate, and otherwise from the part of the
 * averages' spread that the single playouts do not share.
 */
export function luckOfOnePlayout(starts: AgainstPlayouts[], playouts: number, isRate: boolean): number {
  const [singles, averages, counts] = clusterSums(
    starts.map(({ cluster, single, average }) => ({ cluster, terms: [single, average, 1] })),
  ).map((column) => Array.from(column));
  const clusters = counts.length;
  if (clusters < 2) return 0;
  const levels = averages.map((total, cluster) => total / counts[cluster]);
  const leads = singles.map((total, cluster) => levels[cluster] - total / counts[cluster]);
  const centre = mean(levels);
  const ofAnAverage = isRate
    ? mean(levels.map((rate) => rate * (1 - rate))) / (playouts - 1)
    : (mean(leads.map((lead, cluster) => lead * (levels[cluster] - centre))) * clusters) / (clusters - 1);
  return tQuantile(clusters) * Math.sqrt((Math.max(0, ofAnAverage) * (playouts + 1)) / clusters);
}
