/** What `backfire study` does: a dry run, a run on this machine, or a submission to Slurm. */

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { nameList } from '../core/options.ts';
import { loadModel } from '../models/backends.ts';
import { shortNames } from '../report/names.ts';
import { manifestPath } from '../store/manifest.ts';
import { readStudy } from '../studies/file.ts';
import { forecast } from '../studies/forecast.ts';
import { fetchModels, modelsIn, planStudy, SkippedWork } from '../studies/plan.ts';
import { runHere, type StudyHooks, type StudyWork } from '../studies/run.ts';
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
  slurm?: Pick<Submission, 'count' | 'throttle'>;
}

function runWithProgress(work: StudyWork, options: StudyOptions, skips: SkippedWork): Promise<void> {
  const loading = { ...options, meter: meterFor(options), longRun: true };
  const models = modelsIn(work.parts);
  const shorten = shortNames(models);
  const nameOf = (part: string, model: string): string => `${part}, ${shorten(model)}`;
  const parts = models.flatMap((model) =>
    work.parts
      .filter((part) => part.models.includes(model))
      .map(({ name, plan }) => ({ name: nameOf(name, model), unit: plan.unit })),
  );
  return withLiveView(parts, options, (screen) => {
    const hooks: StudyHooks = {
      load: (name, cacheTokens) => loadWithProgress(loadModel, name, { ...loading, cacheTokens }),
      complete: (run, model, name) =>
        completeWithProgress({ run, model, name, part: nameOf(basename(run.path), name) }, loading, screen),
      notify: tell,
    };
    return runHere(work, hooks, skips);
  });
}

/** `taskFlags` are the options that a cluster's tasks must be given too. */
export async function runStudy(file: string, given: StudyOptions, taskFlags: string[]): Promise<void> {
  const { out = '', slurm, set, shard } = given;
  const study = readStudy(file, { set, models: given.model === undefined ? undefined : nameList(given.model) });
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
  const { parts, found } = await fetchModels(planned, (name) => identify(name, options), skips);
  const results = { ...options, out, html: pageOfStudy(options) };
  if (submission && parts.length > 0) {
    const finished = await submitStudy(submission, parts, found, { print, tell });
    if (finished) tell('Every shard is finished, so nothing was submitted.');
    if (finished) await mergeAndReport(finished, results);
  } else {
    await runWithProgress({ parts, found, out, shard }, options, skips);
    if (parts.some(({ name }) => existsSync(manifestPath(join(out, name)))))
      await printResults([out], results, { skipped: skips.list, gaps: skips.gaps });
  }
  skips.conclude();
  if (skips.failed) process.exitCode = 1;
}
