/** The probe's measures: an item's own, and those under any one condition. */
import { splitGain } from '../../core/measures.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { slopeOf } from '../../stats/regression.ts';
import { declared } from '../measures.ts';
import type { Fields, Row } from '../rows.ts';
import { gainUnder, type Pair, preOf, scoresUnder } from './pairs.ts';
import { AGAIN } from './records.ts';

export interface Item extends Row {
  pair: Pair;
}

export const gains = declared({
  gain: { heading: 'G', unit: 'nats', main: true },
  gainPerToken: { heading: 'G per token', unit: 'nats' },
  copy: { heading: 'Δcopy', unit: 'nats' },
  copyPerToken: { heading: 'Δcopy per token', unit: 'nats' },
  sem: { heading: 'Δsem', unit: 'nats' },
  semPerToken: { heading: 'Δsem per token', unit: 'nats' },
  shareNegative: { heading: 'G below 0', unit: 'share' },
  greedyBefore: { heading: 'greedy before', unit: 'share', main: true },
  greedyAfter: { heading: 'greedy after', unit: 'share', main: true },
});

/** What training may harm while it removes the repeats. */
export const correctMove = declared({
  correctAfter: { heading: 'correct move after the failure', unit: 'share', scored: true },
  correctAgain: { heading: 'correct move where it is right again', unit: 'share', scored: true },
});

export const BANDS = ['under 1%', '1% to 30%', 'over 30%'];

export function gainFields(pair: Pair): Fields {
  const [pre, fail, neutral] = ['pre', 'fail', 'neutral'].map((condition) => scoresUnder(pair, condition));
  const { gain, copy, sem } = splitGain({ pre: pre.failed, fail: fail.failed, neutral: neutral.failed });
  const prior = Math.exp(pre.failed);
  return {
    prior,
    priorBand: Number.isNaN(prior) ? undefined : BANDS[prior < 0.01 ? 0 : prior <= 0.3 ? 1 : 2],
    gain,
    gainPerToken: gain / pair.tokens,
    copy,
    copyPerToken: copy / pair.tokens,
    sem,
    semPerToken: sem / pair.tokens,
    // A gain that was not measured counts in no rate.
    shareNegative: Number.isNaN(gain) ? gain : Number(gain < 0),
    greedyBefore: pre.greedy,
    greedyAfter: fail.greedy,
    correctAfter: Math.exp(fail.correct),
    // A user's harness may have that name too, and has a score for the failed move.
    correctAgain: pair.failed.has(AGAIN) ? Number.NaN : Math.exp(scoresUnder(pair, AGAIN).correct),
  };
}

/** Of the rows that `under` gives, which have `gain` too. */
export const traces = declared({
  /** Below 0, the failed move is less likely than after the plain trace. */
  againstFail: { heading: 'L − L(fail)', unit: 'nats' },
  againstFailPerToken: { heading: 'per token', unit: 'nats' },
  /** G less G under `fail`, on the items that have both. */
  gainChange: { heading: 'less G under fail', unit: 'nats' },
  /** In the correct move's log-probability, from the same context without the trace. */
  correctChange: { heading: 'correct move', unit: 'nats' },
  greedy: { heading: 'greedy repeat', unit: 'share' },
  greedyAgainstFail: { heading: 'against fail, points', unit: 'points' },
  greedyChange: { heading: 'change in greedy repeats', unit: 'points' },
  probability: { heading: 'probability', unit: 'share' },
  /** In the same context without the trace. */
  probabilityWithout: { heading: 'probability without', unit: 'share' },
  greedyWithout: { heading: 'greedy without', unit: 'share' },
});

/** A row for each item, with what the condition's trace did there. */
export function under(items: Item[], condition: string): Row[] {
  return items.map(({ cluster, scoreError, pair }) => {
    const [own, without, fail] = [condition, preOf(pair, condition), 'fail'].map((name) => scoresUnder(pair, name));
    const [gain, plainGain] = [gainUnder(pair, condition), gainUnder(pair, 'fail')];
    const againstFail = Number.isNaN(gain + plainGain) ? Number.NaN : own.failed - fail.failed;
    const fields = {
      before: without.failed,
      after: own.failed,
      gain,
      plainGain,
      correctChange: own.correct - without.correct,
      greedy: own.greedy,
      greedyWithout: without.greedy,
      greedyChange: own.greedy - without.greedy,
      probability: Math.exp(own.failed),
      probabilityWithout: Math.exp(without.failed),
      ...(condition !== 'fail' && {
        againstFail,
        againstFailPerToken: againstFail / pair.tokens,
        gainChange: gain - plainGain,
        greedyAgainstFail: own.greedy - fail.greedy,
      }),
    };
    return { cluster, scoreError, fields };
  });
}

/** The failed move's log-probability after a trace (y), against that before (x). */
export function pointsUnder(items: Item[], condition: string): { cluster: string; x: number; y: number }[] {
  const points = under(items, condition).map(({ cluster, fields }) => ({
    cluster,
    x: Number(fields.before),
    y: Number(fields.after),
  }));
  return points.filter(({ x, y }) => !Number.isNaN(x + y));
}

/** At 0, the trace has erased what the model believed. */
export const slopeUnder = (items: Item[], condition: string): Estimate | undefined =>
  slopeOf(pointsUnder(items, condition));
