/** Puts remedies in order, from the records of the stages that choose. None of these figures is ever reported. */

import { constrainsDecoder, type Harness } from '../../../harnesses/harness.ts';
import { groupBy, mean } from '../../core/lists.ts';
import { differencesOf } from '../measures.ts';
import { groupsOf, type RowPair, where } from '../rows.ts';
import { type Cases, casesOf, harmsIn, pairsWithPlain } from './measures.ts';
import type { RemedyRecord } from './records.ts';
import type { Stage } from './stages.ts';

interface Standing {
  remedy: Harness;
  /** The rise in the chance of a legal move, plus the fall in the chance of a repeat. On tool tasks, the rise in tasks solved, and by the next call, in new calls. */
  merit: number;
  /** It did clear harm, or made legal moves rarer on average. Such a remedy stands behind all others. */
  isSuspect: boolean;
  /** On tool tasks a tie goes to the one that takes fewer replies, and by the next call, to the one with fewer repeats. */
  cost?: number;
}

/** The probe and free play weigh the same, however many cases each has had. */
function meanChange(pairs: RowPair[], field: string): number {
  const changeOf = ({ a, b }: RowPair): number => Number(b.fields[field]) - Number(a.fields[field]);
  const known = pairs.filter((pair) => Number.isFinite(changeOf(pair)));
  return mean(groupsOf(known, ['method']).map(({ rows }) => mean(rows.map(changeOf))));
}

/** Rounding differs between machines and batches. Changes smaller than this are ties, and the list's order settles them. */
const RESOLUTION = 1e-4;

function standingOf(remedy: Harness, cases: Cases): Standing {
  const all = pairsWithPlain(cases, remedy);
  const solved = meanChange(all, 'solved');
  if (!Number.isNaN(solved)) return { remedy, merit: solved, isSuspect: false, cost: meanChange(all, 'attempts') };
  const newCalls = meanChange(all, 'newCall');
  if (!Number.isNaN(newCalls))
    return { remedy, merit: newCalls, isSuspect: false, cost: meanChange(all, 'repeatedCall') };
  const played = where(all, { method: 'play' });
  // The probe cannot see what a decoder does, so it ranks constrained remedies only until they have played.
  const pairs = constrainsDecoder(remedy) && played.length > 0 ? played : all;
  const legal = meanChange(pairs, 'legalChance');
  const merit = legal - meanChange(pairs, 'repeatChance');
  if (Number.isNaN(merit)) return { remedy, merit: Number.NEGATIVE_INFINITY, isSuspect: true };
  // A suspicion needs less proof than a verdict. The rule must also stay as it is, since a stored search is read by it.
  const harms = harmsIn(differencesOf(pairs, cases.measures, true), cases);
  return { remedy, merit, isSuspect: legal < -100 * RESOLUTION || harms.length > 0 };
}

/** The best first. */
export function ranked(remedies: Harness[], records: RemedyRecord[]): Harness[] {
  const cases = casesOf(records, remedies);
  const standings = remedies.map((remedy) => standingOf(remedy, cases));
  standings.sort((a, b) => {
    if (a.isSuspect !== b.isSuspect) return a.isSuspect ? 1 : -1;
    return Math.abs(b.merit - a.merit) > RESOLUTION ? b.merit - a.merit : (a.cost ?? 0) - (b.cost ?? 0);
  });
  return standings.map(({ remedy }) => remedy);
}

const listsLegalMoves = ({ ending }: Harness): boolean => ending?.includes('{moves}') ?? false;

/** Many users have no list of legal moves to give, so of several places the last is kept for a wording that needs none. */
function bestWordings(inOrder: Harness[], count: number): Harness[] {
  const best = inOrder.slice(0, count);
  const unaided = inOrder.find((remedy) => !listsLegalMoves(remedy));
  return count > 1 && unaided && !best.includes(unaided) ? [...best.slice(0, -1), unaided] : best;
}

/** Those of the ranked remedies that go on from a stage. A decoder that comes with a harness is a kind of its own. */
export function survivorsOf(inOrder: Harness[], { keeps }: Stage): Harness[] {
  if (!keeps) return inOrder;
  const wordings = inOrder.filter((remedy) => !constrainsDecoder(remedy));
  const kept = bestWordings(wordings, keeps.wordings);
  for (const own of groupBy(inOrder.filter(constrainsDecoder), ({ decoder, trace }) => decoder ?? trace).values())
    kept.push(...own.slice(0, keeps.forEachDecoder));
  return inOrder.filter((remedy) => kept.includes(remedy));
}
