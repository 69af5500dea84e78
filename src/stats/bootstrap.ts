/** The cluster bootstrap: seeded 95% percentile intervals that resample whole clusters, never single values. */
import { seeded } from '../core/random.ts';
import type { Interval, Statistics } from './clusters.ts';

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

function weighted(column: Float64Array, counts: Uint8Array, start: number): number {
  let total = 0;
  for (let cluster = 0; cluster < column.length; cluster++) total += counts[start + cluster] * column[cluster];
  return total;
}

/** `columns` are the clusters' sums. A resample on which a statistic is not defined is left out of its interval. */
export function bootstrap(columns: Float64Array[], statistics: Statistics, resamples: number): Interval[] {
  const clusters = columns[0].length;
  const counts = multiplicities(clusters, resamples);
  const replicates: Float64Array[] = [];
  // A column that is the same in every cluster, as the counts mostly are, has the same sum in every resample.
  const constants = columns.map((column) => (column.every((sum) => sum === column[0]) ? clusters * column[0] : null));
  for (let resample = 0; resample < resamples; resample++) {
    const sums = columns.map((column, term) => constants[term] ?? weighted(column, counts, resample * clusters));
    const values = statistics(sums);
    for (let index = 0; index < values.length; index++) {
      replicates[index] ??= new Float64Array(resamples);
      replicates[index][resample] = values[index];
    }
  }
  return replicates.map((values) => {
    const sorted = values.filter(Number.isFinite).sort();
    return { low: percentile(sorted, 0.025), high: percentile(sorted, 0.975) };
  });
}
