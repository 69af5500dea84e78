/** The cluster bootstrap: seeded 95% percentile intervals that resample whole clusters, never single values. */
import { groupBy } from '../core/lists.ts';
import { seeded } from '../core/random.ts';
import { plural } from '../core/text.ts';

const RESAMPLES = 10_000;

/** Below this, percentile intervals are known to be too narrow. */
export const FEW_CLUSTERS = 20;

export interface Estimate {
  mean: number;
  low: number;
  high: number;
  /** How many values it rests on, and in how many clusters. */
  n: number;
  clusters: number;
  warning?: string;
}

/** One observation, as the terms whose sums a statistic needs. */
export interface Terms {
  cluster: string;
  terms: number[];
}

export interface Value {
  cluster: string;
  value: number;
}

const drawn = new Map<string, Uint8Array>();

/** How often each resample takes each cluster. The last few are kept, since most estimates share their clusters. */
function multiplicities(clusters: number, resamples: number): Uint8Array {
  const key = `${clusters} ${resamples}`;
  let counts = drawn.get(key);
  if (!counts) {
    counts = new Uint8Array(clusters * resamples);
    const { bits } = seeded('bootstrap', clusters);
    for (let start = 0; start < counts.length; start += clusters) {
      for (let draw = 0; draw < clusters; draw++) counts[start + Math.floor((bits() / 2 ** 32) * clusters)]++;
    }
  }
  drawn.delete(key);
  drawn.set(key, counts);
  if (drawn.size > 6) drawn.delete(drawn.keys().next().value as string);
  return counts;
}

/** With linear interpolation, as NumPy's default. */
export function percentile(sorted: ArrayLike<number>, share: number): number {
  const place = share * (sorted.length - 1);
  const below = Math.floor(place);
  return sorted[below] + (place - below) * (sorted[Math.ceil(place)] - sorted[below]);
}

/** For each term, its sum in each cluster. Clusters are sorted, so that the order of the records changes nothing. */
export function clusterSums(observations: Terms[]): Float64Array[] {
  const groups = [...groupBy(observations, ({ cluster }) => cluster)].sort(([a], [b]) => (a < b ? -1 : 1));
  return observations[0].terms.map((_, term) =>
    Float64Array.from(groups, ([, members]) => members.reduce((total, { terms }) => total + terms[term], 0)),
  );
}

function weighted(column: Float64Array, counts: Uint8Array, start: number): number {
  let total = 0;
  for (let cluster = 0; cluster < column.length; cluster++) total += counts[start + cluster] * column[cluster];
  return total;
}

/**
 * Estimates for statistics that are functions of the terms' sums. A resample on which one is not defined is left out
 * of its interval; one that is not defined on the whole sample gives no estimate.
 */
export function bootstrap(
  observations: Terms[],
  statistics: (sums: number[]) => number[],
  resamples = RESAMPLES,
): (Estimate | undefined)[] {
  if (observations.length === 0) return [];
  const columns = clusterSums(observations);
  const clusters = columns[0].length;
  const counts = multiplicities(clusters, resamples);
  const whole = statistics(columns.map((column) => column.reduce((total, value) => total + value, 0)));
  const replicates = whole.map(() => new Float64Array(resamples));
  for (let resample = 0; resample < resamples; resample++) {
    const values = statistics(columns.map((column) => weighted(column, counts, resample * clusters)));
    for (let index = 0; index < values.length; index++) replicates[index][resample] = values[index];
  }
  const warning =
    clusters < FEW_CLUSTERS ? `only ${plural(clusters, 'cluster')}: the interval is too narrow to trust` : undefined;
  return whole.map((mean, index) => {
    const sorted = replicates[index].filter(Number.isFinite).sort();
    if (!Number.isFinite(mean) || sorted.length === 0) return undefined;
    return {
      mean,
      low: percentile(sorted, 0.025),
      high: percentile(sorted, 0.975),
      n: observations.length,
      clusters,
      warning,
    };
  });
}

export function meanOf(values: Value[], resamples = RESAMPLES): Estimate | undefined {
  const observations = values.map(({ cluster, value }) => ({ cluster, terms: [value, 1] }));
  return bootstrap(observations, ([total, count]) => [total / count], resamples)[0];
}

/** The mean of a measure over the rows that have it. NaN, which arithmetic on a missing score gives, is not having it. */
export function meanOver<Row extends { cluster: string }>(
  rows: readonly Row[],
  measure: (row: Row) => number | boolean | undefined,
  resamples = RESAMPLES,
): Estimate | undefined {
  const values = rows.map((row) => ({ cluster: row.cluster, value: Number(measure(row)) }));
  return meanOf(
    values.filter(({ value }) => !Number.isNaN(value)),
    resamples,
  );
}

/** One cluster gives an interval of no width, which shows nothing. */
export function isClear({ low, high, clusters }: Estimate): boolean {
  return clusters > 1 && (low > 0 || high < 0);
}
