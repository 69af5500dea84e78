/** The analysis of the dose and distance curves. */
import { range } from '../../core/lists.ts';
import { type Estimate, meanOver, RATE } from '../../stats/estimate.ts';
import { CURVE_LENGTH, type Curve, curveOf, distanceCondition, doseCondition } from './curves.ts';
import { conditionsOf, gainUnder, type Pair, preOf } from './pairs.ts';

export interface CurvePoint {
  /** How many records, or how many turns since the record. */
  at: number;
  gain?: Estimate;
  /** G here less G at the curve's start, on the items that this point has. */
  gainChange?: Estimate;
  probability?: Estimate;
  greedy?: Estimate;
  /** In the same transcript without the record. */
  probabilityWithout?: Estimate;
  greedyWithout?: Estimate;
}

function pointOf(all: Pair[], at: number, condition: string): CurvePoint {
  const pairs = all.filter((pair) => !Number.isNaN(gainUnder(pair, condition)));
  const change = (pair: Pair): number => gainUnder(pair, condition) - gainUnder(pair, 'fail');
  return {
    at,
    gain: meanOver(pairs, (pair) => gainUnder(pair, condition)),
    gainChange: condition === 'fail' ? undefined : meanOver(pairs, change),
    probability: meanOver(pairs, ({ failed }) => Math.exp(failed[condition]), RATE),
    greedy: meanOver(pairs, ({ greedy }) => greedy[condition], RATE),
    probabilityWithout: meanOver(pairs, (pair) => Math.exp(pair.failed[preOf(pair, condition)]), RATE),
    greedyWithout: meanOver(pairs, (pair) => pair.greedy[preOf(pair, condition)], RATE),
  };
}

/** A folder may hold more items than its curve does. Every point, the first too, rests on the curve's own. */
export function curvePoints(all: Pair[], curve: Curve): CurvePoint[] | undefined {
  const own = conditionsOf(all).filter((condition) => curveOf(condition) === curve);
  const pairs = all.filter(({ failed }) => own.some((condition) => !Number.isNaN(failed[condition])));
  if (pairs.length === 0) return undefined;
  const steps = range(CURVE_LENGTH + 1);
  if (curve === 'dose') return steps.slice(1).map((records) => pointOf(pairs, records, doseCondition(records)));
  return steps.map((turns) => pointOf(pairs, turns, distanceCondition(turns)));
}
