/** Joins the folders that shards made. */

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { writeWhole } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { groupBy, unique } from '../core/lists.ts';
import { asLines, resumeLog } from '../store/log-file.ts';
import { checkSameSettings, manifestPath } from '../store/manifest.ts';
import {
  episodesIn,
  fieldsPath,
  type Keyed,
  keyedSchema,
  plansFolder,
  poolPath,
  RunFolder,
  recordsPath,
  refusedPath,
  voidPath,
} from '../store/run-folder.ts';
import { conflictsIn, missingKeys } from './gaps.ts';
import { findRuns, runsIn, type StoredRun } from './runs.ts';
import { ModelNames } from './same-weights.ts';
import { servedConflict } from './served.ts';

export interface Merged {
  folder: string;
  records: number;
  /** Keys that a shard planned and no folder has. */
  missing: string[];
  /** Keys that two folders have with different values. The first folder's is kept. */
  conflicting: string[];
  /** Models whose last command in one of the folders was cut short. */
  unfinished: string[];
}

/** Appends to `out` what it lacks of the sources' lines, and gives how many keys it then has. */
function mergeLog(
  out: string,
  sources: string[],
  names: ModelNames,
  onNew?: (line: Keyed, source: number) => void,
): number {
  if (!sources.some(existsSync) && !existsSync(out)) return 0;
  const keys = new Set<string>();
  const writer = resumeLog(out, keyedSchema, ({ key }) => keys.add(key));
  try {
    for (const [index, source] of sources.entries()) {
      for (const line of names.read(source, keyedSchema.loose())) {
        if (keys.has(line.key)) continue;
        onNew?.(line, index);
        writer.append(line);
        keys.add(line.key);
      }
    }
  } finally {
    writer.close();
  }
  return keys.size;
}

function checkSameRun(there: StoredRun, here: StoredRun): void {
  checkSameSettings(there.folder, there.manifest, here.manifest);
  const conflict = servedConflict(there.served, here.served);
  if (conflict) throw new InputError(`${here.folder} cannot be merged with ${there.folder}: ${conflict}.`);
}

function mergeRuns(runs: StoredRun[], out: string): Merged {
  const all = [...(existsSync(manifestPath(out)) ? runsIn(out) : []), ...runs];
  for (const [index, run] of all.entries()) {
    for (const earlier of all.slice(0, index)) checkSameRun(earlier, run);
  }
  const folders = all.map(({ folder }) => folder);
  const names = new ModelNames(folders);
  const manifests = runs.map(({ manifest }) => manifest);
  const target = new RunFolder(out, {
    ...manifests[0],
    ladder: manifests.find(({ ladder }) => ladder)?.ladder,
    fixed: Object.assign({}, ...manifests.map(({ fixed }) => fixed)),
    wording: Object.assign({}, ...manifests.map(({ wording }) => wording)),
  });
  try {
    const passes = new Map(names.history.map((pass) => [fingerprint(pass), pass]));
    for (const pass of target.manifest.history) passes.delete(fingerprint(pass));
    const theirs = manifests.flatMap(({ history }) => history.map(({ model }) => names.firstName(model)));
    const unfinished = unique(
      manifests.flatMap((manifest) => manifest.unfinished ?? []).map((model) => names.firstName(model)),
    );
    const own = (target.manifest.unfinished ?? []).filter((model) => !theirs.includes(model));
    target.manifest.unfinished = unique([...own, ...unfinished]);
    target.begin(...passes.values());
    const from = (pathOf: (folder: string) => string): string[] => runs.map(({ folder }) => pathOf(folder));
    const copyEpisode = (record: Keyed & { episode?: string }, source: number): void => {
      const [there, here] = [runs[source].folder, out].map((folder) =>
        join(episodesIn(folder), basename(record.episode ?? '')),
      );
      if (record.episode && existsSync(there)) writeWhole(here, readFileSync(there));
    };
    // Two machines may refuse one key in different words, which is no conflict.
    const conflicting = [...conflictsIn(folders, poolPath), ...conflictsIn(folders, recordsPath)];
    for (const pathOf of [poolPath, fieldsPath, voidPath, refusedPath]) mergeLog(pathOf(out), from(pathOf), names);
    const records = mergeLog(recordsPath(out), from(recordsPath), names, copyEpisode);
    for (const plans of from(plansFolder).filter(existsSync)) {
      for (const name of readdirSync(plans).filter((each) => !existsSync(join(plansFolder(out), each))))
        writeWhole(join(plansFolder(out), name), asLines([...names.read(join(plans, name), keyedSchema)]));
    }
    return { folder: out, records, missing: missingKeys([out]), conflicting, unfinished };
  } finally {
    target.close();
  }
}

/** The folders are runs, or studies whose runs are joined by name. Merging again adds what is new. */
export function merge(folders: string[], out: string): Merged[] {
  // A task that never started leaves an empty folder. The others' plans name its keys.
  const started = folders.filter((folder) => !existsSync(folder) || runsIn(folder).length > 0);
  const runs = (started.length > 0 ? started : folders).flatMap((folder) =>
    findRuns(folder).map((run) => ({ ...run, into: join(out, run.part ?? '') })),
  );
  if (runs.some(({ into }) => into === join(out)) && runs.some(({ into }) => into !== join(out)))
    throw new InputError('Merge runs with runs, and studies with studies.');
  return [...groupBy(runs, ({ into }) => into)].map(([into, members]) => mergeRuns(members, into));
}
