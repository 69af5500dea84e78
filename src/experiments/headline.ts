/** A run's main estimate so far, for the live view. */
import type { Unit } from '../report/table.ts';
import type { Estimate } from '../stats/estimate.ts';
import { estimatesOf, isAbsent, type Rows, unitOf } from './rows.ts';

export interface Headline {
  /** What it estimates, in words. */
  label: string;
  unit: Unit;
  estimate: Estimate;
}

/** One measure of one model, over the first stratum that has it. `describe` is given a row of that stratum. */
export function headlineOf(
  { all, measures, strata }: Rows,
  model: string,
  name: string,
  describe: (fields: Rows['all'][number]['fields']) => string,
): Headline | undefined {
  const own = all.filter(({ fields }) => fields.model === model && !isAbsent(fields[name]));
  const measure = measures.find((each) => each.name === name);
  if (!measure || own.length === 0) return undefined;
  const alike = own.filter(({ fields }) => strata.every((field) => fields[field] === own[0].fields[field]));
  const estimate = estimatesOf(alike, [measure])[name];
  return estimate && { label: describe(own[0].fields), unit: unitOf(measure), estimate };
}
