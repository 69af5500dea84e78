/** The records of `backfire study findings`, kept compressed. Episode logs are left out: no figure reads them. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { findRuns, type StoredRun } from '../src/experiments/runs.ts';

const KEPT = 'findings/records';
const FILES = ['run.json', 'records.jsonl', 'pool.jsonl', 'void.jsonl', 'refused.jsonl'];

/** Replaces the kept records with those of a study's folder. */
export function keepRecords(studyFolder: string): void {
  const runs = findRuns(studyFolder);
  if (runs.some(({ part }) => !part)) throw new Error(`${studyFolder} is one run. Give the whole study's folder.`);
  rmSync(KEPT, { recursive: true, force: true });
  for (const { folder, part = '' } of runs) {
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

/** Calls `use` with a function that gives the runs of one part of the study. */
export function withRecords<T>(use: (runsOf: (part: string) => StoredRun[]) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'backfire-findings-'));
  try {
    unpackRecords(folder);
    return use((part) => findRuns(join(folder, part)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
