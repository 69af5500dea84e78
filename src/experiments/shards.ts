/** Splitting a run by position or seed, and saying what a part still lacks. */
import { join } from 'node:path';
import type { ModelInfo } from '../core/events.ts';
import { writeWhole } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import type { KeySet } from '../store/key-set.ts';
import { asLines } from '../store/log-file.ts';
import { knownAs, readManifest } from '../store/manifest.ts';
import { plansFolder } from '../store/run-folder.ts';
import { settledIn } from './gaps.ts';
import type { Job, Plan, Work } from './plan.ts';

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

export interface RemainingJob {
  job: Job;
  missing: Set<string>;
}

export function* remainingJobs(jobs: Iterable<Job>, done: KeySet, shard?: Shard): Generator<RemainingJob> {
  for (const job of jobs) {
    if (shard && job.caseNumber !== undefined && job.caseNumber % shard.count !== shard.index - 1) continue;
    const missing = new Set(job.keys.filter((key) => !done.has(key)));
    if (missing.size > 0) yield { job, missing };
  }
}

/** Every shard lists the keys of all, so that a merge can name those of a shard that never ran. */
export function writePlan(folder: string, plan: Plan, work: Work, model: ModelInfo): void {
  const lines = [...work.jobs(model)].flatMap(({ keys }) => keys.map((key) => ({ key })));
  const name = `${fingerprint([model.model, model.revision, plan.settings])}.jsonl`;
  writeWhole(join(plansFolder(folder), name), asLines(lines));
}

/** It takes no lock and loads no model. */
export function isUnfinished(plan: Plan, folder: string, models: ModelInfo[], shard?: Shard): boolean {
  const done = settledIn([folder]);
  const work = plan.open(folder);
  const history = readManifest(folder)?.history ?? [];
  return models.some((model) => !remainingJobs(work.jobs(knownAs(history, model)), done, shard).next().done);
}
