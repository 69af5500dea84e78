/** Free play's measures. Rates are taken per episode and then averaged; intervals are over seeds. */
import { COUNT, SIGNED } from '../../stats/estimate.ts';
import { declared, type Measure } from '../measures.ts';
import { byGroup, type Fields, having, type Row, where } from '../rows.ts';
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
  // Only tool tasks have these.
  solved: { heading: 'solved', unit: 'share', main: true, replies },
  gaveUp: { heading: 'gave up', unit: 'share', main: true, replies },
  repeatedCalls: { heading: 'repeats a task', unit: 'number', replies },
  tokens: { heading: 'tokens a task', unit: 'number' },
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
  const { key, play, task, calls, unreadable, ...plain } = record;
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
    ...(task && {
      solved: Number(outcome === 'solved'),
      gaveUp: Number(outcome === 'gave-up'),
      repeatedCalls: repeatsHere,
      tokens: task.tokens,
    }),
  };
  const random = Object.entries(randomFields(record)).map(([name, value]) => [`random.${name}`, value]);
  return {
    ...plain,
    family: task?.family,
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

/** For each value of a field, such as the harness, how many tasks of each family were solved, as in "2 of 3". */
export function solvedByFamily(rows: Row[], field: string): Record<string, Record<string, string>> | undefined {
  const tasks = having(rows, 'solved');
  const count = (own: Row[]): string => `${where(own, { solved: 1 }).length} of ${own.length}`;
  return tasks.length > 0 ? byGroup(tasks, [field], (own) => byGroup(own, ['family'], count)) : undefined;
}
