/** What keeps run folders from being one whole run: missing keys, conflicting ones, and commands that were cut short. */

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { plural } from '../core/text.ts';
import { AGREEMENT } from '../models/load.ts';
import { KeySet } from '../store/key-set.ts';
import {
  keyedSchema,
  plansFolder,
  type RefusedKey,
  recordsPath,
  refusedKeySchema,
  refusedPath,
  voidPath,
} from '../store/run-folder.ts';
import type { StoredRun } from './runs.ts';
import { ModelNames } from './same-weights.ts';

/** A record of version 1 lacks these, and does not disagree for that. */
const LATER_FIELDS = ['play', 'servedBy'];

/** Machines round differently, so numbers agree when they are as close as the fast path must be to the plain one. */
function agree(a: unknown, b: unknown): boolean {
  if (typeof a === 'number' && typeof b === 'number') return Math.abs(a - b) <= AGREEMENT;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  if (Array.isArray(a) && Array.isArray(b) && a.length !== b.length) return false;
  // An episode's file is named after the model as its own folder spells it.
  const fields = Object.keys({ ...a, ...b }).filter(
    (field) => field !== 'episode' && (!LATER_FIELDS.includes(field) || (field in a && field in b)),
  );
  return fields.every((field) => agree((a as Record<string, unknown>)[field], (b as Record<string, unknown>)[field]));
}

function keysIn(folders: string[], logs: (typeof recordsPath)[]): KeySet {
  const names = new ModelNames(folders);
  const keys = new KeySet();
  for (const path of logs.flatMap((pathOf) => folders.map(pathOf)))
    for (const { key } of names.read(path, keyedSchema)) keys.add(key);
  return keys;
}

/** The keys that have a record, or are known to have none. */
export function settledIn(folders: string[]): KeySet {
  return keysIn(folders, [recordsPath, voidPath, refusedPath]);
}

/** The keys that were refused, and have had no answer since. */
export function refusedKeys(folders: string[]): RefusedKey[] {
  const names = new ModelNames(folders);
  const refused = folders.flatMap((folder) => [...names.read(refusedPath(folder), refusedKeySchema)]);
  if (refused.length === 0) return [];
  const answered = keysIn(folders, [recordsPath, voidPath]);
  return [...new Map(refused.map((each) => [each.key, each])).values()].filter(({ key }) => !answered.has(key));
}

/** The keys that a shard among the folders planned, and that none of them has. */
export function missingKeys(folders: string[]): string[] {
  const plans = folders.map(plansFolder).filter(existsSync);
  if (plans.length === 0) return [];
  const done = settledIn(folders);
  const names = new ModelNames(folders);
  const missing = new Set<string>();
  // Shards of one run hold the same plans under the same names.
  const paths = new Map(plans.flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)])));
  for (const path of paths.values())
    for (const { key } of names.read(path, keyedSchema)) if (!done.has(key)) missing.add(key);
  return [...missing];
}

/** The keys on whose line in a log the folders disagree. Only the lines that several have are held in memory. */
export function conflictsIn(folders: string[], pathOf: typeof recordsPath): string[] {
  if (folders.length < 2) return [];
  const all = keysIn(folders, [pathOf]);
  const names = new ModelNames(folders);
  const firsts = new Map<string, unknown>();
  const conflicting = new Set<string>();
  for (const folder of folders) {
    for (const record of names.read(pathOf(folder), keyedSchema.loose())) {
      if (!all.hasTwice(record.key)) continue;
      if (!firsts.has(record.key)) firsts.set(record.key, record);
      else if (!agree(firsts.get(record.key), record)) conflicting.add(record.key);
    }
  }
  return [...conflicting];
}

export function gapsIn(runs: StoredRun[]): string[] {
  const folders = runs.map(({ folder }) => folder);
  const missing = missingKeys(folders).length;
  const conflicting = conflictsIn(folders, recordsPath).length;
  return [
    ...runs.flatMap(({ folder, manifest: { unfinished = [] } }) =>
      unfinished.map((model) => `The last command for ${model} in ${folder} has not finished. Run it again to go on.`),
    ),
    ...(missing > 0 ? [`This is part of a sharded run, and lacks ${plural(missing, 'key')}.`] : []),
    ...(conflicting > 0
      ? [
          `The folders disagree on ${plural(conflicting, 'key')}. The first folder's value is used, and "backfire merge" names them.`,
        ]
      : []),
  ];
}
