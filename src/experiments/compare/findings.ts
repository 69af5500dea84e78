/** What a comparison found, in single sentences. */
import { capitalized, listInWords, plural } from '../../core/text.ts';
import { MOST_FINDINGS } from '../../report/report.ts';
import { estimateInWords } from '../../report/table.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { differenceUnitOf, type Measure } from '../rows.ts';
import type { ComparedGroup, Comparison } from './compare.ts';

const MOST_NAMED = 4;

export function labelOf({ values }: ComparedGroup): string {
  const parts = Object.entries(values).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? [name] : [];
    return [typeof value === 'number' ? `${name} ${value}` : `${value}`];
  });
  return parts.join(', ') || 'not proposed';
}

interface Result {
  /** Which stratum, where there are several. */
  where: string;
  measure: Measure;
  difference: Estimate;
}

function sentenceOf({ where, measure, difference }: Result): string {
  const name = measure.heading.length > 1 ? `"${capitalized(measure.heading)}"` : measure.heading;
  if (difference.withheld) return `${name}${where} cannot be judged, as ${difference.withheld}.`;
  const unclear = difference.method === 'none' ? 'cannot be judged' : 'does not clearly differ';
  const verdict = difference.clear ? `is clearly ${difference.mean > 0 ? 'higher' : 'lower'} in B` : unclear;
  return `${name}${where} ${verdict}: B less A is ${estimateInWords(difference, differenceUnitOf(measure))}.`;
}

/** The headline measure, then the clear differences of any stratum, and last a count of all the rest. */
export function comparisonFindings({ differs, strata, measures, pairs, of }: Comparison): string[] {
  const names = differs.map(({ what }) => what);
  const named =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  const opening = `The runs ${names.length > 0 ? `differ in ${listInWords(named)}` : 'have the same model and settings'}, and are paired on ${plural(pairs, of.slice(0, -1))}${strata.length > 1 ? ` in ${strata.length} groups that are never pooled` : ''}, with 95% intervals in brackets.`;
  const results = strata.flatMap((stratum) =>
    measures.flatMap((measure): Result[] => {
      const difference = stratum.difference[measure.name];
      return difference ? [{ where: strata.length > 1 ? ` (${labelOf(stratum)})` : '', measure, difference }] : [];
    }),
  );
  const [headline, ...others] = results;
  if (!headline) return [opening, 'They have no measure in common.'];
  const clear = others
    .filter(({ difference }) => difference.clear)
    .sort((a, b) => Number(b.measure.main ?? false) - Number(a.measure.main ?? false));
  const quotedOnes = clear.slice(0, MOST_FINDINGS - 3);
  const left = others.length - quotedOnes.length;
  const withheld = others.flatMap(({ difference }) => difference.withheld ?? []);
  const unjudged = withheld.length > 0 ? `; ${withheld.length} cannot be judged, as ${withheld[0]}` : '';
  const alsoClear = clear.length - quotedOnes.length;
  const rest = `Of the ${plural(left, 'other difference')}, ${alsoClear || 'none'} ${alsoClear > 1 ? 'are' : 'is'} clear${clear.length > 0 ? '; about one in twenty would be by chance' : ''}${unjudged}.`;
  return [opening, ...[headline, ...quotedOnes].map(sentenceOf), ...(left > 0 ? [rest] : [])];
}
