/** Runs a study on this machine, loading each model once. */
import { join } from 'node:path';
import type { ModelInfo } from '../core/events.ts';
import { Run } from '../experiments/runner.ts';
import type { Shard } from '../experiments/shards.ts';
import type { Model } from '../models/model.ts';
import { modelsIn, type PlannedPart, type SkippedWork } from './plan.ts';

/** How the caller loads a model and completes a run, showing progress as it likes. */
export interface StudyHooks {
  load(name: string, cacheTokens: number): Promise<Model>;
  complete(run: Run, model: Model, name: string): Promise<void>;
  notify(text: string): void;
}

export interface StudyWork {
  parts: PlannedPart[];
  found: Map<string, ModelInfo>;
  out: string;
  shard?: Shard;
}

export async function runHere(
  { parts, found, out, shard }: StudyWork,
  hooks: StudyHooks,
  skips: SkippedWork,
): Promise<void> {
  const runs = new Map<PlannedPart, Run>();
  try {
    for (const part of parts) runs.set(part, new Run(part.plan, join(out, part.name), shard));
    for (const [{ models }, run] of runs) run.listKeys(models.map((name) => found.get(name) as ModelInfo));
    for (const name of modelsIn(parts)) {
      const own = [...runs].filter(([{ models }]) => models.includes(name));
      const cacheTokens = Math.max(...own.map(([{ experiment }]) => experiment.cacheTokens));
      const model = await skips.attempt(name, undefined, () => hooks.load(name, cacheTokens));
      if (!model) continue;
      for (const [part, run] of own) {
        hooks.notify(`${part.name}: ${part.plan.describe().at(-1)}`);
        await skips.attempt(name, part.name, () => hooks.complete(run, model, name));
      }
      model.close();
    }
  } finally {
    for (const run of runs.values()) run.close();
  }
}
