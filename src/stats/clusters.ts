/** Observations that are independent only from one cluster to another, such as the items of one position. */
import { groupBy } from '../core/lists.ts';

/** One observation, as the terms whose sums a statistic needs. */
export interface Terms {
  cluster: string;
  terms: number[];
}

/** Functions of the terms' sums. One that is not defined on some sums is NaN there. */
export type Statistics = (sums: number[]) => number[];

export interface Interval {
  low: number;
  high: number;
}

/** For each term, its sum in each cluster. Clusters are sorted, so that the order of the records changes nothing. */
export function clusterSums(observations: Terms[]): Float64Array[] {
  const groups = [...groupBy(observations, ({ cluster }) => cluster)].sort(([a], [b]) => (a < b ? -1 : 1));
  return observations[0].terms.map((_, term) =>
    Float64Array.from(groups, ([, members]) => members.reduce((total, { terms }) => total + terms[term], 0)),
  );
}

export function totalsOf(columns: Float64Array[]): number[] {
  return columns.map((column) => column.reduce((total, value) => total + value, 0));
}
