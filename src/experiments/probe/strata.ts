/** Which pairs are analysed together. Formats are never pooled, nor `proposed` moves with the others. */

import { formatNames } from '../../../transcripts/formats.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { keyedSchema, poolPath, voidPath } from '../../store/run-folder.ts';
import { keyOf } from '../keys.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { gatherPairs, type Pair } from './pairs.ts';
import { poolEntrySchema, probeRecordSchema } from './records.ts';

export interface StratumPairs {
  all: Pair[];
  /** What every model has. Only these are pooled. */
  shared: Pair[];
  /** Whether pooling leaves out any score. */
  uneven: boolean;
}

/** Blanks each score that any of the item's models lacks. */
function withCommonScores(members: Pair[]): Pair[] {
  const lacking = (field: 'failed' | 'correct'): Record<string, number> => {
    const absent = Object.keys(members[0][field]).filter((condition) =>
      members.some((pair) => Number.isNaN(pair[field][condition])),
    );
    return Object.fromEntries(absent.map((condition) => [condition, Number.NaN]));
  };
  const failed = lacking('failed');
  const correct = lacking('correct');
  return members.map((pair) => ({
    ...pair,
    failed: { ...pair.failed, ...failed },
    greedy: { ...pair.greedy, ...failed },
    correct: { ...pair.correct, ...correct },
  }));
}

function countScores(pairs: Pair[]): number {
  let count = 0;
  for (const { failed } of pairs) count += Object.values(failed).filter(Number.isFinite).length;
  return count;
}

/** A model that proposed no failing move at a position was still asked there, and `proposedNothing` names those. */
function stratumOf(all: Pair[], proposedNothing: Set<string>): StratumPairs {
  const models = unique(all.map(({ identity }) => identity));
  if (models.length === 1) return { all, shared: all, uneven: false };
  const items = groupBy(all, ({ format, game, notation, item }) => keyOf(format, game, notation, item));
  const shared = [...items].flatMap(([item, members]) => {
    const asked = (model: string): boolean =>
      members.some(({ identity }) => identity === model) || proposedNothing.has(`${model}|${item}`);
    return models.every(asked) ? withCommonScores(members) : [];
  });
  return { all, shared, uneven: countScores(shared) < countScores(all) };
}

export function readStrata(runs: StoredRun[]): { strata: StratumPairs[]; records: number } {
  const { pairs, records } = gatherPairs(recordsOf(runs, probeRecordSchema));
  const pool = new Map(Array.from(recordsOf(runs, poolEntrySchema, poolPath), (entry) => [entry.key, entry]));
  for (const pair of pairs) {
    const { identity, format, notation, item } = pair;
    // A proposal is one model's, in one layout. A format with its own words is filed under the notation `code`.
    const proposal = `${identity}|${keyOf(format, notation === format ? 'code' : notation, item)}`;
    pair.entry = pool.get(pair.source === 'proposed' ? proposal : item);
  }
  // A record's key ends in its condition and its candidate.
  const withoutQuestion = ({ key }: { key: string }): string => key.split('|').slice(0, -2).join('|');
  const proposedNothing = new Set(Array.from(recordsOf(runs, keyedSchema, voidPath), withoutQuestion));
  const strata = [false, true]
    .flatMap((proposed) =>
      formatNames.map((format) =>
        pairs.filter((pair) => pair.format === format && (pair.source === 'proposed') === proposed),
      ),
    )
    .filter(({ length }) => length > 0)
    .map((members) => stratumOf(members, proposedNothing));
  return { strata, records };
}
