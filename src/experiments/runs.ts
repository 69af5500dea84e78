/** Reading run folders back. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../core/errors.ts';
import { KeySet } from '../store/key-set.ts';
import { readLog } from '../store/log-file.ts';
import { conflicts, type Manifest, manifestPath, readManifest } from '../store/manifest.ts';
import { type Keyed, recordsPath } from '../store/run-folder.ts';

export interface StoredRun {
  folder: string;
  manifest: Manifest;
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
    return manifest ? [{ folder: place, manifest }] : [];
  });
}

export function findRuns(folder: string): StoredRun[] {
  const runs = runsIn(folder);
  if (runs.length === 0) throw new InputError(`${folder} is not a run folder: it has no run.json.`);
  return runs;
}

/** Runs whose keys mean the same are analysed together, and others apart. */
export function groupRuns(runs: StoredRun[]): StoredRun[][] {
  const groups: StoredRun[][] = [];
  for (const run of runs) {
    const group = groups.find((members) =>
      members.every(({ manifest }) => conflicts(manifest, run.manifest).length === 0),
    );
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
  const earlier: KeySet[] = [];
  for (const { folder } of runs) {
    const seen = new KeySet();
    for (const record of readLog(path(folder), schema)) {
      if (earlier.some((keys) => keys.has(record.key))) continue;
      if (runs.length > 1) seen.add(record.key);
      yield record;
    }
    earlier.push(seen);
  }
}
