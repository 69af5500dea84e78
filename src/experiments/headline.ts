/** A run's main estimate so far, for the live view. */
import type { Unit } from '../report/table.ts';
import type { Estimate } from '../stats/estimate.ts';
import { estimateOf, type Measure } from './measures.ts';
import { type Fields, groupsOf, having, type Row, where } from './rows.ts';

export interface Headline {
  /** What it estimates, in words. */
  label: string;
  unit: Unit;
  estimate: Estimate;
}

/** One measure of one model, over the first stratum that has it. `describe` is given that stratum's values. */
export function headlineOf(
  { all, strata }: { all: Row[]; strata: string[] },
  model: string,
  measure: Measure,
  describe: (stratum: Fields) => string,
): Headline | undefined {
  const [first] = groupsOf(having(where(all, { model }), measure.name), strata);
  const estimate = first && estimateOf(first.rows, measure);
  const caveat = estimate?.withheld ? ` (no verdict, as ${estimate.withheld})` : '';
  return estimate && { label: describe(first.values) + caveat, unit: measure.unit, estimate };
}
