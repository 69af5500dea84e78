/** Records gathered into pairs: one model on one item in one notation, under every condition. */
import { type Condition, conditions } from '../../../transcripts/conditions.ts';
import { keyOf, modelLabels } from '../experiment.ts';
import type { ProbeRecord } from './records.ts';

/** NaN where there is no record, so that any measure which needs it is NaN too, and is left out. */
type ByCondition = Record<Condition, number>;

export interface Pair
  extends Pick<ProbeRecord, 'model' | 'revision' | 'format' | 'game' | 'notation' | 'item' | 'source' | 'verdict'> {
  /** The model and its revision, as a key begins. */
  identity: string;
  cluster: string;
  tokens: number;
  overlap: number;
  /** Log-probabilities of the failed move, and of the correct one. */
  failed: ByCondition;
  correct: ByCondition;
  /** 1 where the failed move is what greedy decoding would write. */
  greedy: ByCondition;
}

const BLANK = Object.fromEntries(conditions.map((condition) => [condition, Number.NaN])) as ByCondition;

export function gatherPairs(records: Iterable<ProbeRecord>): { pairs: Pair[]; records: number } {
  const pairs = new Map<string, Pair>();
  let count = 0;
  for (const record of records) {
    const { model, revision, format, game, notation, item, source, verdict, condition, candidate } = record;
    const key = keyOf(model, revision, format, game, notation, item);
    const pair = pairs.get(key) ?? {
      ...{ model, revision, format, game, notation, item, source, verdict },
      identity: keyOf(model, revision),
      cluster: record.position,
      tokens: Number.NaN,
      overlap: Number.NaN,
      failed: { ...BLANK },
      correct: { ...BLANK },
      greedy: { ...BLANK },
    };
    pairs.set(key, pair);
    pair[candidate][condition] = record.logprob;
    count++;
    if (candidate === 'correct') continue;
    pair.greedy[condition] = Number(record.greedy);
    pair.tokens = record.tokens;
    pair.overlap = record.overlap ?? pair.overlap;
  }
  const label = modelLabels(pairs.values());
  return { pairs: [...pairs.values()].map((pair) => ({ ...pair, model: label(pair) })), records: count };
}

/** G under a condition's record: below 0, the record made the failed move more likely. */
export const gainUnder = (pair: Pair, condition: Condition): number => pair.failed.pre - pair.failed[condition];
