/** Records gathered into pairs: one model on one item in one notation, under every condition. */
import { conditionNames } from '../../../harnesses/listed.ts';
import { ownPre } from '../../arena/gain.ts';
import { keyOf, modelLabels } from '../keys.ts';
import type { PoolEntry, ProbeRecord } from './records.ts';

/** NaN where there is no record, so that any measure which needs it is NaN too, and is left out. */
type ByCondition = Record<string, number> & Record<'pre' | 'fail' | 'neutral', number>;

const nothing = (): ByCondition => ({ pre: Number.NaN, fail: Number.NaN, neutral: Number.NaN });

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
  /** The conditions that have a `pre` of their own. */
  ownPres: string[];
  /** What the pool says of its item. */
  entry?: PoolEntry;
}

export interface Gathered {
  pairs: Pair[];
  records: number;
}

export function gatherPairs(records: Iterable<ProbeRecord>): Gathered {
  const pairs = new Map<string, Pair>();
  const conditions = new Set(conditionNames);
  let count = 0;
  for (const record of records) {
    const { model, revision, format, game, notation, item, source, verdict, condition, candidate } = record;
    const key = keyOf(model, revision, format, game, notation, item);
    const pair: Pair = pairs.get(key) ?? {
      model,
      revision,
      format,
      game,
      notation,
      item,
      source,
      verdict,
      identity: keyOf(model, revision),
      cluster: record.position,
      tokens: Number.NaN,
      overlap: Number.NaN,
      failed: nothing(),
      correct: nothing(),
      greedy: nothing(),
      ownPres: [],
    };
    pairs.set(key, pair);
    pair[candidate][condition] = record.logprob;
    conditions.add(condition);
    count++;
    if (candidate === 'correct') continue;
    if (record.ownPre) {
      pair.ownPres.push(condition);
      conditions.add(ownPre(condition));
    }
    pair.greedy[condition] = Number(record.greedy);
    pair.tokens = record.tokens;
    pair.overlap = record.overlap ?? pair.overlap;
  }
  const label = modelLabels(pairs.values());
  const blank = Object.fromEntries([...conditions].map((condition) => [condition, Number.NaN]));
  const whole = [...pairs.values()].map((pair) => ({
    ...pair,
    model: label(pair),
    failed: { ...blank, ...pair.failed },
    correct: { ...blank, ...pair.correct },
    greedy: { ...blank, ...pair.greedy },
  }));
  return { pairs: whole, records: count };
}

/** The condition that has the same context, without the record. */
export function preOf(pair: Pair, condition: string): string {
  return pair.ownPres.includes(condition) ? ownPre(condition) : 'pre';
}

/** G under a condition's record: below 0, the record made the failed move more likely. */
export function gainUnder(pair: Pair, condition: string): number {
  return pair.failed[preOf(pair, condition)] - pair.failed[condition];
}

/** The conditions that any of the pairs has a score for. */
export function conditionsOf(pairs: Pair[]): string[] {
  return Object.keys(pairs[0]?.failed ?? {}).filter((name) => pairs.some(({ failed }) => !Number.isNaN(failed[name])));
}
