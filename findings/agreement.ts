/** One row of the table of published results, and the one rule for whether ours agrees. */
import { cellText, formatNumber, scaleOf, type Unit } from '../src/report/table.ts';
import type { Estimate } from '../src/stats/estimate.ts';

/** Ours, or in words why there is none. */
type Ours = Estimate | string | undefined;

/** `theirs` is in the unit that is shown, so a share is in percent. */
export function agreement(theirs: number, ours: Estimate, unit: Unit): string {
  const [mean, low, high] = [ours.mean, ours.low, ours.high].map((value) => scaleOf(unit) * value);
  const isEffect = unit === 'nats' || unit === 'percentagePoints';
  if (ours.method === 'none' || ours.withheld) return 'cannot tell';
  if (theirs >= low && theirs <= high) return isEffect && !ours.clear ? 'cannot tell' : 'yes';
  if (isEffect && ours.clear) return Math.sign(mean) === Math.sign(theirs) ? 'in sign' : 'no, opposite';
  return mean < theirs ? 'no, lower' : 'no, higher';
}

export function compared(result: string, theirs: number, unit: Unit, ours: Ours = 'no such item'): string[] {
  const published = unit === 'share' ? `${theirs}` : formatNumber(theirs, unit);
  if (typeof ours === 'string') return [result, published, ours, ''];
  return [result, published, cellText(ours, unit), agreement(theirs, ours, unit)];
}

/** For a result that is no one number, and so has no verdict. */
export function described(result: string, theirs: string, ours: Ours = 'no such item', unit: Unit = 'nats'): string[] {
  return [result, theirs, cellText(ours, unit), ''];
}

/** For an effect that was published only as being zero or more. */
export function notBelowZero(result: string, ours?: Estimate): string[] {
  if (!ours) return described(result, '0 or more');
  const ifClear = ours.mean > 0 ? 'yes' : 'no, opposite';
  return [result, '0 or more', cellText(ours, 'nats'), ours.clear ? ifClear : 'cannot tell'];
}
