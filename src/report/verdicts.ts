/** The one way from an estimate to words that follow its verdict. */
import { groupBy } from '../core/lists.ts';
import { capitalized, listInWords } from '../core/text.ts';
import type { Estimate } from '../stats/estimate.ts';
import { type Entry, isMeasured, type Measured } from './lines.ts';
import { estimateInWords } from './table.ts';

/** For an effect that lies clearly below zero, clearly above it, and neither. */
export type Words = readonly [below: string, above: string, unclear?: string];

/** Why it has no verdict at all, if it has none. */
export function doubtAbout({ withheld, method }: Estimate): string | undefined {
  return withheld ?? (method === 'none' ? 'there are too few clusters' : undefined);
}

export function verdictOn(estimate: Estimate, [below, above, unclear = 'no clear effect']: Words): string {
  const doubt = doubtAbout(estimate);
  if (doubt) return `cannot be judged, as ${doubt}`;
  if (!estimate.clear) return unclear;
  return estimate.mean < 0 ? below : above;
}

export function isClearly(sign: 1 | -1, estimate: Estimate | undefined): boolean {
  return estimate?.clear === true && Math.sign(estimate.mean) === sign;
}

/** Clear effects come first, and what has no verdict last. Within each, by size against the width of the interval. */
export function strongestFirst<Item>(items: Item[], estimateOf: (item: Item) => Estimate | undefined): Item[] {
  const ranked = items.map((item) => {
    const estimate = estimateOf(item);
    if (!estimate || doubtAbout(estimate)) return { item, rank: 0, size: 0 };
    const { clear, mean, low, high } = estimate;
    return { item, rank: clear ? 2 : 1, size: Math.abs(mean) / (high - low + Number.EPSILON) };
  });
  return ranked.sort((a, b) => b.rank - a.rank || b.size - a.size).map(({ item }) => item);
}

function rankOf({ estimate }: Measured): number {
  if (estimate.clear) return estimate.mean < 0 ? 0 : 1;
  return doubtAbout(estimate) ? 3 : 2;
}

/** The clear ones come first, and those with no verdict last. */
function byVerdict(entries: Entry[], words: Words): [verdict: string, entries: Measured[]][] {
  const measured = entries.filter(isMeasured).sort((a, b) => rankOf(a) - rankOf(b));
  return [...groupBy(measured, ({ estimate }) => verdictOn(estimate, words))];
}

/** For a table's note, as in "More likely: a, b; no clear effect: c." */
export function verdictList(entries: Entry[], words: Words): string {
  const parts = byVerdict(entries, words).map(
    ([verdict, own]) => `${verdict}: ${own.map(({ label }) => label).join(', ')}`,
  );
  return parts.length > 0 ? `${capitalized(parts.join('; '))}.` : '';
}

const MOST_QUOTED = 3;

/** The rest of a sentence, as in "a and b gave fewer repeats, at …; c made no clear difference". Only a few are quoted. */
export function verdictSentence(opening: string, entries: Entry[], [below, above, unclear]: Words): string | undefined {
  const measured = entries.filter(isMeasured);
  const clear = measured.filter(({ estimate }) => estimate.clear);
  const quoted = [measured, clear].find(({ length }) => length <= MOST_QUOTED) ?? [];
  const parts = byVerdict(entries, [below, above, unclear ?? 'made no clear difference']).map(([verdict, own]) => {
    const sizes = listInWords(own.map(({ estimate, unit }) => estimateInWords(estimate, unit)));
    return `${listInWords(own.map(({ label }) => label))} ${verdict}${quoted.includes(own[0]) ? `, at ${sizes}` : ''}`;
  });
  return parts.length > 0 ? `${opening}: ${parts.join('; ')}.` : undefined;
}
