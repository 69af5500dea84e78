/** What `backfire study` does: a dry run, a run on this machine, or a submission to Slurm. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { nameList } from '../core/options.ts';
import { Run } from '../experiments/runner.ts';
import { loadModel } from '../models/backends.ts';
import { shortNames } from '../report/names.ts';
import { manifestPath } from '../store/manifest.ts';
import { readStudy } from '../studies/file.ts';
import { forecast } from '../studies/forecast.ts';
import { type FetchedPart, fetchModels, modelsIn, planStudy, SkippedWork } from '../studies/plan.ts';
import { type Submission, scriptsOf, submitStudy } from '../studies/slurm.ts';
import type { BatchOptions } from './batch.ts';
import { mergeAndReport } from './commands/merge.ts';
import { identify, loadWithProgress, meterFor } from './model-options.ts';
import { print, printJson, tell } from './output.ts';
import { pageOfStudy } from './output-options.ts';
import { completeWithProgress, withLiveView } from './progress.ts';
import { printResults } from './results.ts';

export interface StudyOptions extends BatchOptions {
  set?: string[];
  part?: string;
  slurm?: Pick<Submission, 'count' | 'throttle'>;
}

/** Runs a study on this machine, loading each model once. */
function runHere(parts: FetchedPart[], out: string, options: StudyOptions, skips: SkippedWork): Promise<void> {
  const loading = { ...options, meter: meterFor(options), longRun: true };
  const models = modelsIn(parts);
  const shorten = shortNames(models);
  const partsOf = (model: string): FetchedPart[] => parts.filter((part) => part.models.includes(model));
  const titleOf = (part: FetchedPart, model: string): string => `${part.name}, ${shorten(model)}`;
  const shown = models.flatMap((model) =>
    partsOf(model).map((part) => ({ name: titleOf(part, model), unit: part.plan.unit })),
  );
  return withLiveView(shown, options, async (screen) => {
    const runs = new Map<FetchedPart, Run>();
    try {
      for (const part of parts) runs.set(part, new Run(part.plan, join(out, part.name), options.shard));
      for (const [{ identities }, run] of runs) run.listKeys(identities);
      for (const name of models) {
        const cacheTokens = Math.max(...partsOf(name).map(({ experiment }) => experiment.cacheTokens));
        const model = await skips.attempt(name, undefined, () =>
          loadWithProgress(loadModel, name, { ...loading, cacheTokens }),
        );
        if (!model) continue;
        for (const part of partsOf(name)) {
          tell(`${part.name}: ${part.plan.describe().at(-1)}`);
          const work = { run: runs.get(part) as Run, model, name, part: titleOf(part, name) };
          await skips.attempt(name, part.name, () => completeWithProgress(work, loading, screen));
        }
        model.close();
      }
    } finally {
      for (const run of runs.values()) run.close();
    }
  });
}

/** `taskFlags` are the options that a cluster's tasks must be given too. */
export async function runStudy(file: string, given: StudyOptions, taskFlags: string[]): Promise<void> {
  const { out = '', slurm, set } = given;
  const listIn = (text?: string): string[] | undefined => (text === undefined ? undefined : nameList(text));
  const study = readStudy(file, { set, models: listIn(given.model), parts: listIn(given.part) });
  const options: StudyOptions = { ...study.options, ...given };
  if (!out && (slurm || !options.dryRun)) throw new InputError("Name the study's folder: --out DIR.");
  if (slurm && (options.maxCalls ?? options.maxCost) !== undefined) {
    throw new InputError(
      '--max-calls and --max-cost hold for one process, so each Slurm task would spend that much. Run a capped study without --slurm.',
    );
  }
  const planned = await planStudy(study, { ...options, notify: tell });
  const submission = slurm && { study, out, flags: taskFlags, ...slurm };
  if (options.dryRun && submission) return print(scriptsOf(submission));
  if (options.dryRun) {
    const { json, text } = await forecast(planned, options.threads);
    return options.json ? printJson(json) : print(text);
  }
  const skips = new SkippedWork(tell);
  const parts = await fetchModels(planned, (name) => identify(name, options), skips);
  const results = { ...options, out, html: pageOfStudy(options) };
  if (submission && parts.length > 0) {
    const finished = await submitStudy(submission, parts, { print, tell });
    if (finished) tell('Every shard is finished, so nothing was submitted.');
    if (finished) await mergeAndReport(finished, results);
  } else {
    await runHere(parts, out, options, skips);
    if (parts.some(({ name }) => existsSync(manifestPath(join(out, name)))))
      await printResults([out], results, { skipped: skips.list, gaps: skips.gaps });
  }
  skips.conclude();
  if (skips.failed) process.exitCode = 1;
}
