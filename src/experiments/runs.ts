/** Reading run folders back. */

import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { KeySet } from '../store/key-set.ts';
import { readLog } from '../store/log-file.ts';
import { conflicts, type Manifest, manifestPath, readManifest } from '../store/manifest.ts';
import { type Keyed, keyedSchema, poolPath, recordsPath } from '../store/run-folder.ts';
import { OWN_ITEMS } from './probe/records.ts';
import { ModelNames } from './same-weights.ts';
import { type ServedNames, servedConflict, servedNamesIn } from './served.ts';

export interface StoredRun {
  folder: string;
  manifest: Manifest;
  /** Its name within a study. */
  part?: string;
  served: ServedNames;
}

/** The run in a folder, or else those in the folders directly under it. */
export function runsIn(folder: string): StoredRun[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`There is no folder ${folder}.`);
  const places = existsSync(manifestPath(folder))
    ? [folder]
    : readdirSync(folder)
        .sort()
        .map((name) => join(folder, name));
  return places.flatMap((place) => {
    const manifest = readManifest(place);
    if (!manifest) return [];
    const part = place === folder ? undefined : basename(place);
    return [{ folder: place, manifest, part, served: servedNamesIn(place, manifest) }];
  });
}

export function findRuns(folder: string): StoredRun[] {
  const runs = runsIn(folder);
  if (runs.length === 0) throw new InputError(`${folder} is not a run folder: it has no run.json.`);
  return runs;
}

/** A user's items can be anything, so two folders hold the same ones only if they share some, and agree on those. */
function sameItems(a: StoredRun, b: StoredRun): boolean {
  if (a.manifest.fixed.items !== OWN_ITEMS) return true;
  const [these, those] = [a, b].map(({ folder }) => [...readLog(poolPath(folder), keyedSchema.loose())]);
  const known = new Map(these.map((entry) => [entry.key, fingerprint(entry)]));
  const shared = those.filter(({ key }) => known.has(key));
  return shared.length > 0 && shared.every((entry) => known.get(entry.key) === fingerprint(entry));
}

function belongTogether(a: StoredRun, b: StoredRun): boolean {
  const ladders = [a, b].flatMap(({ manifest }) => manifest.ladder?.join() ?? []);
  const sameServed = !servedConflict(a.served, b.served) && !servedConflict(b.served, a.served);
  return (
    sameServed &&
    a.part === b.part &&
    conflicts(a.manifest, b.manifest).length === 0 &&
    new Set(ladders).size < 2 &&
    sameItems(a, b)
  );
}

/** Runs whose keys mean the same are analysed together. A study's parts, different ladders and different served models stay apart. */
export function groupRuns(runs: StoredRun[]): StoredRun[][] {
  const groups: StoredRun[][] = [];
  for (const run of runs) {
    const group = groups.find((members) => members.every((member) => belongTogether(member, run)));
    if (group) group.push(run);
    else groups.push([run]);
  }
  return groups;
}

/** A key that two folders have is taken from the first. */
export function* recordsOf<Record extends Keyed>(
  runs: StoredRun[],
  schema: z.ZodType<Record>,
  path = recordsPath,
): Generator<Record> {
  const names = new ModelNames(runs.map(({ folder }) => folder));
  const earlier: KeySet[] = [];
  for (const { folder } of runs) {
    const seen = new KeySet();
    for (const record of names.read(path(folder), schema)) {
      if (earlier.some((keys) => keys.has(record.key))) continue;
      if (runs.length > 1) seen.add(record.key);
      yield record;
    }
    earlier.push(seen);
  }
}
