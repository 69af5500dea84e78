/** Runs a study: here, loading each model once, or on a cluster. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { Run } from '../../experiments/runner.ts';
import { loadModel } from '../../models/backends.ts';
import { manifestPath } from '../../store/manifest.ts';
import { type BatchOptions, completeAloud } from '../batch.ts';
import { mergeAloud } from '../commands/merge.ts';
import { loadAloud, meterFor } from '../model-options.ts';
import { tell } from '../output.ts';
import { printResults } from '../results.ts';
import { list } from '../values.ts';
import { readStudy } from './file.ts';
import { printForecast } from './forecast.ts';
import { fetchModels, modelsIn, type Planned, planStudy, Skips } from './plan.ts';
import { printScripts, type Submission, submitStudy } from './slurm.ts';

export interface StudyOptions extends BatchOptions {
  set?: string[];
  slurm?: Pick<Submission, 'count' | 'throttle'>;
}

async function runHere(
  parts: Planned[],
  found: Map<string, ModelInfo>,
  out: string,
  options: StudyOptions,
  skips: Skips,
): Promise<void> {
  const meter = meterFor(options);
  const runs = new Map<Planned, Run>();
  try {
    for (const part of parts) runs.set(part, new Run(part.experiment, join(out, part.name), options.shard));
    for (const [{ models }, run] of runs) run.plan(models.map((name) => found.get(name) as ModelInfo));
    for (const name of modelsIn(parts)) {
      const own = parts.filter(({ models }) => models.includes(name));
      const loading = {
        ...options,
        meter,
        longRun: true,
        cacheTokens: Math.max(...own.map(({ command }) => command.cacheTokens)),
      };
      const model = await skips.attempt(name, undefined, () => loadAloud(loadModel, name, loading));
      for (const part of model ? own : []) {
        tell(`${part.name}: ${part.experiment.describe().at(-1)}`);
        const complete = (): Promise<void> =>
          completeAloud(runs.get(part) as Run, model as NonNullable<typeof model>, name, loading);
        await skips.attempt(name, part.name, complete);
      }
      model?.close();
    }
  } finally {
    for (const run of runs.values()) run.close();
  }
}

/** `flags` are the options that a cluster's tasks must be given too. */
export async function runStudy(file: string, given: StudyOptions, flags: string[]): Promise<void> {
  const study = readStudy(file, given.set, given.model === undefined ? undefined : list(given.model));
  const options: StudyOptions = { ...study.options, ...given };
  const { out = '', slurm } = options;
  if (!out && (slurm || !options.dryRun)) throw new InputError("Name the study's folder: --out DIR.");
  if (slurm && (options.maxCalls ?? options.maxCost) !== undefined) {
    throw new InputError(
      '--max-calls and --max-cost hold for one process, so each Slurm task would spend that much. Run a capped study without --slurm.',
    );
  }
  const planned = await planStudy(study, options);
  if (options.dryRun) return slurm ? printScripts({ study, out, flags, ...slurm }) : printForecast(planned, options);
  const skips = new Skips();
  const { parts, found } = await fetchModels(planned, options, skips);
  const results = { ...options, out, html: options.html ?? (options.shard ? undefined : join(out, 'report.html')) };
  if (slurm && parts.length > 0) {
    const finished = await submitStudy({ study, out, flags, ...slurm }, parts, found);
    if (finished) tell('Every shard is finished, so nothing was submitted.');
    if (finished) await mergeAloud(finished, results);
  } else {
    await runHere(parts, found, out, options, skips);
    if (parts.some(({ name }) => existsSync(manifestPath(join(out, name)))))
      await printResults([out], results, { skipped: skips.list, gaps: skips.gaps });
  }
  skips.conclude();
}
