/** A batch run on disk, held by one writer: `run.json`, append-only `records.jsonl`, and for a probe `pool.jsonl`. */
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../core/errors.ts';
import { removeDrafts, writeWhole } from '../core/files.ts';
import { unique } from '../core/lists.ts';
import { lockNow } from '../core/lock.ts';
import { KeySet } from './key-set.ts';
import { type LogWriter, resumeLog } from './log-file.ts';
import {
  checkSameSettings,
  type Manifest,
  manifestPath,
  RUN_FORMAT,
  RUN_VERSION,
  type RunPass,
  type RunSettings,
  readManifest,
} from './manifest.ts';

type PathOf = (folder: string) => string;

export const recordsPath = (folder: string): string => join(folder, 'records.jsonl');
export const poolPath = (folder: string): string => join(folder, 'pool.jsonl');
/** The fields of a user's items that the probe itself does not read. */
export const fieldsPath = (folder: string): string => join(folder, 'fields.jsonl');

/** Keys that turned out to have no record, as when a model proposes no failing move. */
export const voidPath = (folder: string): string => join(folder, 'void.jsonl');
/** Keys that a model could not take, each with the reason. One that has a record since is no longer refused. */
export const refusedPath = (folder: string): string => join(folder, 'refused.jsonl');
export const episodesIn = (folder: string): string => join(folder, 'episodes');
export const plansFolder = (folder: string): string => join(folder, 'plans');
export const remediesIn = (folder: string): string => join(folder, 'remedies');
const lockPath = (folder: string): string => join(folder, '.lock');

const LOGS = [recordsPath, poolPath, fieldsPath, voidPath, refusedPath];
const FOLDERS = [episodesIn, plansFolder, remediesIn];
/** The names that a run keeps for itself in its folder. */
export const RUN_PARTS = [manifestPath, lockPath, ...LOGS, ...FOLDERS].map((pathOf) => basename(pathOf('.')));

export interface Keyed {
  key: string;
}
export const keyedSchema = z.object({ key: z.string() });

export const refusedKeySchema = keyedSchema.extend({ reason: z.string() });
export type RefusedKey = z.infer<typeof refusedKeySchema>;

export type RunOpening = RunSettings & Pick<Manifest, 'seed' | 'ladder'>;

/** A run writes its manifest first. So without one, a file under a name that the run would write to is someone else's. */
function checkUnused(folder: string): void {
  if (existsSync(recordsPath(folder)))
    throw new InputError(`${folder} has records but no run.json to say what they mean. Use another --out.`);
  const taken = [...LOGS, episodesIn].map((pathOf) => pathOf(folder)).find(existsSync);
  if (taken) throw new InputError(`${taken} is no part of a run, and a run would write there. Use another --out.`);
}

/** The manifest that a folder would have after this run joins it. It refuses a folder that the run cannot join. */
export function joinedManifest(folder: string, opening: RunOpening): Manifest {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`${folder} is a file. --out names a folder.`);
  const there = readManifest(folder);
  if (there) checkSameSettings(folder, there, opening);
  else checkUnused(folder);
  return {
    format: RUN_FORMAT,
    version: RUN_VERSION,
    kind: opening.kind,
    seed: there?.seed ?? opening.seed,
    fixed: { ...there?.fixed, ...opening.fixed },
    ladder: opening.ladder ?? there?.ladder,
    history: there?.history ?? [],
    unfinished: there?.unfinished,
    wording: { ...there?.wording, ...opening.wording },
  };
}

export class RunFolder {
  /** The keys that were there at the start. Those written since are not added, so memory stays flat. */
  readonly done = new KeySet();
  /** Those that had been refused at the start. */
  readonly refused = new KeySet();
  readonly manifest: Manifest;
  private readonly unlock: () => void;
  private readonly logs = new Map<PathOf, LogWriter>();

  /** It writes nothing but its lock until `begin`, so a run that cannot start leaves no settings behind. */
  constructor(
    readonly folder: string,
    opening: RunOpening,
  ) {
    joinedManifest(folder, opening);
    const unlock = lockNow(lockPath(folder));
    if (!unlock) throw new InputError(`Another process is writing to ${folder}. Wait for it, or use another --out.`);
    this.unlock = unlock;
    try {
      this.manifest = joinedManifest(folder, opening);
      removeDrafts(folder, RUN_PARTS);
      for (const pathOf of FOLDERS) removeDrafts(pathOf(folder));
      for (const pathOf of [recordsPath, voidPath, refusedPath]) if (existsSync(pathOf(folder))) this.log(pathOf);
    } catch (error) {
      unlock();
      throw error;
    }
  }

  /** Writes the manifest, with the passes that are about to add records. */
  begin(...passes: RunPass[]): void {
    this.manifest.history.push(...passes);
    writeWhole(manifestPath(this.folder), `${JSON.stringify(this.manifest, null, 2)}\n`);
    this.log(recordsPath);
  }

  /** As `begin`, and the folder says that the pass's model is unfinished until `finish`. */
  start(pass: RunPass): void {
    this.manifest.unfinished = unique([...(this.manifest.unfinished ?? []), pass.model]);
    this.begin(pass);
  }

  finish(model: string): void {
    this.manifest.unfinished = this.manifest.unfinished?.filter((name) => name !== model);
    this.begin();
  }

  append(records: Keyed[]): void {
    this.log(recordsPath).append(...records);
  }

  markVoid(keys: string[]): void {
    if (keys.length > 0) this.log(voidPath).append(...keys.map((key) => ({ key })));
  }

  markRefused(keys: RefusedKey[]): void {
    const fresh = keys.filter(({ key }) => !this.refused.has(key));
    if (fresh.length > 0) this.log(refusedPath).append(...fresh);
  }

  close(): void {
    for (const log of this.logs.values()) log.close();
    this.unlock();
  }

  /** A log is read for its keys when it is first asked for, and then stays open. */
  private log(pathOf: PathOf): LogWriter {
    const keys = pathOf === refusedPath ? this.refused : this.done;
    const log = this.logs.get(pathOf) ?? resumeLog(pathOf(this.folder), keyedSchema, ({ key }) => keys.add(key));
    this.logs.set(pathOf, log);
    return log;
  }
}
