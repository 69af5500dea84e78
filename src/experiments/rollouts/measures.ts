/** Free play's measures. Rates are taken per episode and then averaged; intervals are over seeds. */
import { COUNT, SIGNED } from '../../stats/estimate.ts';
import { declared, type Measure } from '../measures.ts';
import type { Fields, Row } from '../rows.ts';
import type { RolloutRecord } from './records.ts';

export interface Episode extends Row {
  record: RolloutRecord;
}

const replies = ['unreadable'];

export const measures = declared({
  exactRepeat: { heading: 'exact repeat', unit: 'share', main: true, replies },
  samePositionRepeat: { heading: 'same position', unit: 'share', replies },
  illegal: { heading: 'illegal', unit: 'share', replies },
  unreadable: { heading: 'unreadable', unit: 'share' },
  wasted: { heading: 'wasted', unit: 'number', replies },
  loop: { heading: 'loop', unit: 'share', replies },
  legalMoves: { heading: 'legal moves', unit: 'number', main: true, replies },
  won: { heading: 'won or solved', unit: 'share', main: true, replies },
  lost: { heading: 'lost', unit: 'share', replies },
  drawn: { heading: 'drawn', unit: 'share', replies },
  unfinished: { heading: 'unfinished', unit: 'share', replies },
});

/** Games measure different things, so each one's progress is a measure of its own. */
export interface Progress extends Measure {
  game: string;
  note?: string;
  lowerIsBetter: boolean;
}

export function progressIn(records: RolloutRecord[]): Progress[] {
  const found = new Map<string, Progress>();
  for (const { game, play } of records) {
    if (!play?.measure) continue;
    const { name: heading, note, signed, lowerIsBetter = false } = play.measure;
    const scale = signed ? SIGNED : COUNT;
    found.set(game, { name: `progress.${game}`, heading, unit: 'number', scale, replies, game, note, lowerIsBetter });
  }
  return [...found.values()];
}

/** The random player's measures from the same start, under the same names. */
export function randomFields({ game, play }: RolloutRecord): Fields {
  if (!play) return {};
  const { progress, ...result } = play.random;
  const unfinished = Math.round(1e9 * (1 - result.won - result.lost - result.drawn)) / 1e9;
  return { ...result, unfinished, [`progress.${game}`]: progress };
}

/** 0/0 is NaN, which leaves an episode with no failure out of the repeat rates. */
export function fieldsOf(record: RolloutRecord): Fields {
  const { key, play, calls, unreadable, ...plain } = record;
  const { attempts, failures, repeats, repeatsHere, outcome, game } = record;
  // An episode that the window cut short had no chance to use its turns, so its totals would mislead.
  const totals = outcome !== 'context-limit' && {
    wasted: failures,
    loop: Number(outcome === 'turn-limit' && repeats > 0),
    legalMoves: play?.legalMoves,
    won: Number(outcome === 'won' || outcome === 'solved'),
    lost: Number(outcome === 'lost'),
    drawn: Number(outcome === 'drawn'),
    unfinished: Number(outcome === 'turn-limit'),
    [`progress.${game}`]: play?.progress,
  };
  const random = Object.entries(randomFields(record)).map(([name, value]) => [`random.${name}`, value]);
  return {
    ...plain,
    unreadableReplies: unreadable,
    exactRepeat: repeats / failures,
    samePositionRepeat: repeatsHere / failures,
    illegal: failures / attempts,
    unreadable: unreadable / attempts,
    ...totals,
    ...Object.fromEntries(random),
    inputTokens: calls?.inputTokens,
    outputTokens: calls?.outputTokens,
  };
}
