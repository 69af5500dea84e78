/** A small versioned lowdb file in the home folder, for what is convenient to keep and no loss to lose. */
import { join } from 'node:path';
import { LowSync } from 'lowdb';
import { JSONFileSync } from 'lowdb/node';
import type { z } from 'zod';
import { lockNow } from '../core/lock.ts';
import { homeFolder } from '../core/paths.ts';

const VERSION = 1;

export interface Database<T> {
  data: T;
  save(data: T): void;
}

export function openDatabase<T extends object>(name: string, schema: z.ZodType<T>, empty: T): Database<T> {
  const path = join(homeFolder(), `${name}.json`);
  const database = new LowSync<{ format?: string; version?: number } | null>(new JSONFileSync(path), {});
  try {
    database.read();
  } catch {
    // A damaged file counts as an empty one, and is replaced by the next save.
  }
  const newer = (database.data?.version ?? 0) > VERSION;
  return {
    data: newer ? empty : (schema.safeParse(database.data).data ?? empty),
    save(data) {
      let unlock: (() => void) | undefined;
      try {
        // lowdb writes through one temporary name, so two writers must not meet. A newer Backfire's file is left alone.
        unlock = newer ? undefined : lockNow(`${path}.lock`);
        database.data = { format: `backfire-${name}`, version: VERSION, ...data };
        if (unlock) database.write();
      } catch {
        // A home that cannot be written is no reason to refuse to list or to play.
      } finally {
        unlock?.();
      }
    },
  };
}
