/** Records gathered into pairs: one model on one item in one notation, under every condition. */
import { conditionNames } from '../../../harnesses/listed.ts';
import { ownPre } from '../../arena/gain.ts';
import { groupBy, sum, unique } from '../../core/lists.ts';
import { keyOf } from '../keys.ts';
import type { ProbeRecord } from './records.ts';

type Score = Pick<ProbeRecord, 'logprob' | 'greedy' | 'ownPre'>;

export interface Pair {
  /** Any of its records, for what they all say. */
  about: ProbeRecord;
  tokens: number;
  overlap: number;
  /** By condition: the scores of the failed move, and of the correct one. */
  failed: Map<string, Score>;
  correct: Map<string, Score>;
}

export const modelKey = ({ about }: Pair): string => keyOf(about.model, about.revision);
export const itemKey = ({ format, game, notation, item }: ProbeRecord): string => keyOf(format, game, notation, item);

export function gatherPairs(records: Iterable<ProbeRecord>): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const about of records) {
    const { model, revision, condition, candidate, logprob, greedy } = about;
    const key = keyOf(model, revision, itemKey(about));
    const pair = pairs.get(key) ?? {
      about,
      tokens: Number.NaN,
      overlap: Number.NaN,
      failed: new Map(),
      correct: new Map(),
    };
    pairs.set(key, pair);
    pair[candidate].set(condition, { logprob, greedy, ownPre: about.ownPre });
    if (candidate === 'correct') continue;
    pair.tokens = about.tokens;
    pair.overlap = about.overlap ?? pair.overlap;
  }
  return [...pairs.values()];
}

/** NaN where there is no record, so that any measure which needs it is NaN too, and is left out. */
export function scoresUnder(
  { failed, correct }: Pair,
  condition: string,
): Record<'failed' | 'correct' | 'greedy', number> {
  const own = failed.get(condition);
  return {
    failed: Number(own?.logprob),
    correct: Number(correct.get(condition)?.logprob),
    greedy: Number(own?.greedy),
  };
}

/** The condition that has the same context, without the trace. */
export function preOf({ failed }: Pair, condition: string): string {
  return failed.get(condition)?.ownPre ? ownPre(condition) : 'pre';
}

/** G under a condition: below 0, its trace made the failed move more likely. */
export function gainUnder(pair: Pair, condition: string): number {
  return scoresUnder(pair, preOf(pair, condition)).failed - scoresUnder(pair, condition).failed;
}

/** The conditions that any of the pairs has a score for, the listed ones first. */
export function conditionsOf(pairs: Pair[]): string[] {
  const scored = unique(pairs.flatMap(({ failed }) => [...failed.keys()]));
  return unique([...conditionNames.filter((name) => scored.includes(name)), ...scored]);
}

export const countScores = (pairs: Pair[]): number => sum(pairs.map(({ failed }) => failed.size));

/**
 * The items that every model was asked, each with the scores that all of them have. A model that proposed no failing
 * move at a position was still asked there, and `proposedNothing` names those.
 */
export function sharedByModels(pairs: Pair[], proposedNothing: Set<string>): Pair[] {
  const models = unique(pairs.map(modelKey));
  return [...groupBy(pairs, ({ about }) => itemKey(about))].flatMap(([item, members]) => {
    const wasAsked = (model: string): boolean =>
      members.map(modelKey).includes(model) || proposedNothing.has(`${model}|${item}`);
    const common = (pair: Pair, move: 'failed' | 'correct'): Map<string, Score> =>
      new Map([...pair[move]].filter(([condition]) => members.every((other) => other[move].has(condition))));
    if (!models.every(wasAsked)) return [];
    return members.map((pair) => ({ ...pair, failed: common(pair, 'failed'), correct: common(pair, 'correct') }));
  });
}
