/** Joins the folders that shards made. */
import { cpSync, existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { groupBy } from '../core/lists.ts';
import { readLog, resumeLog } from '../store/log-file.ts';
import { checkSameMeaning, readManifest } from '../store/manifest.ts';
import {
  type Keyed,
  keyedSchema,
  plansFolder,
  poolPath,
  RunFolder,
  recordsPath,
  voidPath,
} from '../store/run-folder.ts';
import { agree, missingKeys } from './gaps.ts';
import { findRuns, runsIn, type StoredRun } from './runs.ts';

export interface Merged {
  folder: string;
  records: number;
  /** Keys that a shard planned and no folder has. */
  missing: string[];
  /** Keys that two folders have with different values. The first folder's is kept. */
  conflicting: string[];
}

const wholeLine = keyedSchema.loose();

/** Appends to `out` what it lacks of the sources' lines, and gives how many keys it then has. */
function mergeLog(
  out: string,
  sources: string[],
  conflicting: Set<string>,
  onNew?: (line: Keyed, source: number) => void,
): number {
  if (!sources.some(existsSync) && !existsSync(out)) return 0;
  const lines = new Map<string, string>();
  const writer = resumeLog(out, wholeLine, (line) => lines.set(line.key, JSON.stringify(line)));
  try {
    for (const [index, source] of sources.entries()) {
      for (const line of readLog(source, wholeLine)) {
        const known = lines.get(line.key);
        if (known && !agree(JSON.parse(known), line)) conflicting.add(line.key);
        if (known) continue;
        onNew?.(line, index);
        writer.append(line);
        lines.set(line.key, JSON.stringify(line));
      }
    }
  } finally {
    writer.close();
  }
  return lines.size;
}

function mergeRuns(runs: StoredRun[], out: string): Merged {
  for (const [index, { manifest }] of runs.entries()) {
    for (const earlier of runs.slice(0, index)) checkSameMeaning(earlier.folder, earlier.manifest, manifest);
  }
  const manifests = runs.map(({ manifest }) => manifest);
  const joined = (part: 'fixed' | 'wording'): never =>
    Object.assign({}, ...manifests.map((manifest) => manifest[part])) as never;
  const target = new RunFolder(out, {
    ...manifests[0],
    ladder: manifests.find(({ ladder }) => ladder)?.ladder,
    fixed: joined('fixed'),
    wording: joined('wording'),
  });
  try {
    const passes = new Map(manifests.flatMap(({ history }) => history).map((pass) => [fingerprint(pass), pass]));
    for (const pass of readManifest(out)?.history ?? []) passes.delete(fingerprint(pass));
    target.begin(...passes.values());
    const conflicting = new Set<string>();
    const from = (pathOf: (folder: string) => string): string[] => runs.map(({ folder }) => pathOf(folder));
    const copyEpisode = (record: Keyed & { episode?: string }, source: number): void => {
      const [there, here] = [runs[source].folder, out].map((folder) =>
        join(folder, 'episodes', basename(record.episode ?? '')),
      );
      if (record.episode && existsSync(there)) cpSync(there, here);
    };
    mergeLog(poolPath(out), from(poolPath), conflicting);
    const records = mergeLog(recordsPath(out), from(recordsPath), conflicting, copyEpisode);
    mergeLog(voidPath(out), from(voidPath), conflicting);
    for (const plans of from(plansFolder).filter(existsSync))
      cpSync(plans, plansFolder(out), { recursive: true, force: false });
    return { folder: out, records, missing: missingKeys([out]), conflicting: [...conflicting] };
  } finally {
    target.close();
  }
}

/** The folders are runs, or studies whose runs are joined by name. Merging again adds what is new. */
export function merge(folders: string[], out: string): Merged[] {
  if (folders.some((folder) => resolve(folder) === resolve(out)))
    throw new InputError('--out must not be one of the folders to merge.');
  // A task that never started leaves an empty folder. The others' plans name its keys.
  const started = folders.filter((folder) => !existsSync(folder) || runsIn(folder).length > 0);
  const runs = (started.length > 0 ? started : folders).flatMap((folder) =>
    findRuns(folder).map((run) => ({ ...run, into: join(out, run.part ?? '') })),
  );
  if (runs.some(({ into }) => into === join(out)) && runs.some(({ into }) => into !== join(out)))
    throw new InputError('Merge runs with runs, and studies with studies.');
  return [...groupBy(runs, ({ into }) => into)].map(([into, members]) => mergeRuns(members, into));
}
