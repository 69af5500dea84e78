/** The records of the studies `findings` and `training`, kept compressed. Episode logs are left out: no figure reads them. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unique } from '../src/core/lists.ts';
import { gapsIn } from '../src/experiments/gaps.ts';
import { findRuns, type StoredRun } from '../src/experiments/runs.ts';

const KEPT = 'findings/records';
const FILES = ['run.json', 'records.jsonl', 'pool.jsonl', 'void.jsonl', 'refused.jsonl'];

/** Refuses runs that lack some of their records. */
function whole(runs: StoredRun[]): StoredRun[] {
  const [gap] = gapsIn(runs);
  if (gap) throw new Error(gap);
  return runs;
}

/** Keeps the parts of a study's folder, each in place of the kept one of its name. */
export function keepRecords(studyFolder: string): void {
  const runs = findRuns(studyFolder);
  if (runs.some(({ part }) => !part)) throw new Error(`${studyFolder} is one run. Give the whole study's folder.`);
  const parts = runs.map(({ part }) => part);
  if (unique(parts).length < parts.length) throw new Error(`${studyFolder} holds shards. Merge them first.`);
  for (const run of runs) whole([run]);
  for (const { folder, part = '' } of runs) {
    rmSync(join(KEPT, part), { recursive: true, force: true });
    mkdirSync(join(KEPT, part), { recursive: true });
    for (const file of FILES.filter((name) => existsSync(join(folder, name))))
      writeFileSync(join(KEPT, part, `${file}.gz`), gzipSync(readFileSync(join(folder, file)), { level: 9 }));
  }
}

/** Writes the kept records out as a study's folder, which `backfire report` reads and `backfire study` goes on with. */
export function unpackRecords(studyFolder: string): void {
  if (existsSync(studyFolder) && readdirSync(studyFolder).length > 0) throw new Error(`${studyFolder} is not empty.`);
  for (const part of readdirSync(KEPT)) {
    mkdirSync(join(studyFolder, part), { recursive: true });
    for (const file of readdirSync(join(KEPT, part)))
      writeFileSync(join(studyFolder, part, basename(file, '.gz')), gunzipSync(readFileSync(join(KEPT, part, file))));
  }
}

/** The runs of one part of a study. */
export type RunsOf = (part: string) => StoredRun[];

export function withRecords<T>(use: (runsOf: RunsOf) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'backfire-findings-'));
  try {
    unpackRecords(folder);
    return use((part) => whole(findRuns(join(folder, part))));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
