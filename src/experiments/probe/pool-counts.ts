import { keyOf } from '../keys.ts';
import type { PoolEntry } from './records.ts';

export interface PoolRow {
  game: string;
  source: string;
  verdict: string;
  reason?: string;
  items: number;
  /** How many of them have the failed move among the moves before it. */
  inPrefix: number;
}

export interface PoolCounts {
  pool: PoolRow[];
  /** For each condition that was asked for, how many items lack its fields. */
  skipped: Record<string, number>;
}

export function countPool(entries: Iterable<PoolEntry>, asked: string[]): PoolCounts {
  const rows = new Map<string, PoolRow>();
  const skipped: PoolCounts['skipped'] = {};
  for (const { game, source, verdict, reason, inPrefix, lacks, failed } of entries) {
    const key = keyOf(game, source, verdict, reason ?? '');
    const row = rows.get(key) ?? { game, source, verdict, reason, items: 0, inPrefix: 0 };
    rows.set(key, { ...row, items: row.items + 1, inPrefix: row.inPrefix + Number(inPrefix) });
    for (const condition of lacks) {
      if (failed !== null && asked.includes(condition)) skipped[condition] = (skipped[condition] ?? 0) + 1;
    }
  }
  return { pool: [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row), skipped };
}
