/** Puts candidates in order, from the records of the stages that choose. None of these figures is ever reported. */

import type { Harness } from '../../../harnesses/harness.ts';
import { constrainsDecoder } from '../../../harnesses/harness.ts';
import { groupBy, mean } from '../../core/lists.ts';
import { differencesOf, type RowPair } from '../rows.ts';
import { harmsIn, measuresIn, pairsWithBaseline } from './measures.ts';
import type { RemedyRecord } from './records.ts';
import type { Stage } from './stages.ts';

export interface Standing {
  variant: Harness;
  /** The rise in the chance of a legal move, plus the fall in the chance of a repeat. */
  merit: number;
  /** It did clear harm, or made legal moves rarer on average. Such a candidate stands behind all others. */
  isSuspect: boolean;
}

/** The probe and free play weigh the same, however many cases each has had. */
function meanChange(pairs: RowPair[], field: string): number {
  const known = pairs.filter(({ a, b }) => Number.isFinite(Number(a.fields[field]) + Number(b.fields[field])));
  const byMethod = [...groupBy(known, ({ a }) => a.fields.method).values()];
  return mean(byMethod.map((own) => mean(own.map(({ a, b }) => Number(b.fields[field]) - Number(a.fields[field])))));
}

/** Rounding differs between machines and batches. Changes smaller than this are ties, and the list's order settles them. */
const RESOLUTION = 1e-4;

function standingOf(variant: Harness, records: RemedyRecord[]): Standing {
  const all = pairsWithBaseline(records, variant);
  const played = all.filter(({ a }) => a.fields.method === 'play');
  // The probe cannot see what a decoder does, so it ranks constrained candidates only until they have played.
  const pairs = constrainsDecoder(variant) && played.length > 0 ? played : all;
  const legal = meanChange(pairs, 'legalChance');
  const merit = legal - meanChange(pairs, 'repeatChance');
  if (Number.isNaN(merit)) return { variant, merit: Number.NEGATIVE_INFINITY, isSuspect: true };
  // A suspicion needs less proof than a verdict. The rule must also stay as it is, since a stored search is read by it.
  const harms = harmsIn(differencesOf(pairs, measuresIn(records), true), records);
  return { variant, merit, isSuspect: legal < -100 * RESOLUTION || harms.length > 0 };
}

/** The best first. */
export function ranked(variants: Harness[], records: RemedyRecord[]): Harness[] {
  const standings = variants.map((variant) => standingOf(variant, records));
  standings.sort((a, b) => {
    if (a.isSuspect !== b.isSuspect) return a.isSuspect ? 1 : -1;
    return Math.abs(b.merit - a.merit) > RESOLUTION ? b.merit - a.merit : 0;
  });
  return standings.map(({ variant }) => variant);
}

const listsLegalMoves = ({ ending }: Harness): boolean => ending?.includes('{moves}') ?? false;

/** Many users have no list of legal moves to give, so of several places the last is kept for a wording that needs none. */
function bestWordings(inOrder: Harness[], count: number): Harness[] {
  const best = inOrder.slice(0, count);
  const unaided = inOrder.find((variant) => !listsLegalMoves(variant));
  return count > 1 && unaided && !best.includes(unaided) ? [...best.slice(0, -1), unaided] : best;
}

/** Those of the ranked candidates that go on from a stage. A decoder that comes with a harness is a kind of its own. */
export function survivorsOf(inOrder: Harness[], { keeps }: Stage): Harness[] {
  if (!keeps) return inOrder;
  const wordings = inOrder.filter((variant) => !constrainsDecoder(variant));
  const kept = bestWordings(wordings, keeps.wordings);
  for (const own of groupBy(inOrder.filter(constrainsDecoder), ({ decoder, trace }) => decoder ?? trace).values())
    kept.push(...own.slice(0, keeps.forEachDecoder));
  return inOrder.filter((variant) => kept.includes(variant));
}
