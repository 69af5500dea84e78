/** What the batch commands share: their options, the dry run, progress, and the tables at the end. */
import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import { DEFAULT_MODEL } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import type { Experiment } from '../experiments/experiment.ts';
import type { Run } from '../experiments/runner.ts';
import type { LoadOptions } from '../models/load.ts';
import { isRemote, type RemoteOptions } from '../models/remote/load.ts';
import { CapReached, NoReply } from '../models/remote/meter.ts';
import { duration } from '../report/progress.ts';
import { loadAloud, loadLocal, loadModel, type ModelOptions, meterFor, withModelOptions } from './model-options.ts';
import { ProgressLine, print, printJson, tell } from './output.ts';
import { printResults, type ResultOptions, withResultOptions } from './results.ts';
import { list } from './values.ts';

export interface BatchOptions extends ModelOptions, ResultOptions {
  out?: string;
  dryRun?: boolean;
}

export function withBatchOptions(command: Command, models: string): Command {
  command
    .option('--out <dir>', 'the run folder (required); the same command again does only what is missing')
    .option('--dry-run', 'print the work planned, and do none');
  return withResultOptions(withModelOptions(command, models));
}

export const modelsOf = ({ model = DEFAULT_MODEL }: ModelOptions): string[] => list(model);

async function printPlan(experiment: Experiment, out: string, options: BatchOptions): Promise<void> {
  const { joinedManifest, keyedSchema, recordsPath } = await import('../store/run-folder.ts');
  const { readLog } = await import('../store/log-file.ts');
  joinedManifest(out, experiment);
  experiment.open(out).close?.();
  let stored = 0;
  for (const _ of readLog(recordsPath(out), keyedSchema)) stored++;
  const plan = [
    ...experiment.describe(),
    `models: ${modelsOf(options).join(', ')}`,
    `${out} holds ${plural(stored, 'record')}`,
  ];
  if (options.json)
    printJson({ kind: experiment.kind, models: modelsOf(options), settings: experiment.settings, stored, plan });
  else print(plan.join('\n'));
}

async function completeAloud(run: Run, name: string, options: LoadOptions & RemoteOptions): Promise<void> {
  const model = await loadAloud(loadModel, name, options);
  const line = new ProgressLine();
  const { unit } = run.experiment;
  let [started, last] = [0, ''];
  try {
    await run.complete(model, {
      loadOnCpu: () => loadLocal(name, { ...options, device: 'cpu', cacheTokens: 0 }),
      onNote: tell,
      onProgress(done, total) {
        started ||= performance.now();
        const seconds = (performance.now() - started) / 1000;
        const rate = done / seconds;
        last = `${done.toLocaleString('en')} ${unit} in ${duration(seconds)}`;
        if (done > 0)
          line.update(
            `${done} of ${total} ${unit}, ${rate.toFixed(rate < 1 ? 2 : 1)} a second, ${duration((total - done) / rate)} left`,
            done / total,
          );
      },
    });
  } finally {
    line.clear();
    model.close();
    if (last) tell(last);
  }
}

/** `cacheTokens` is as much as the experiment's consecutive jobs can share. */
export async function runBatch(planned: Experiment, options: BatchOptions, cacheTokens: number): Promise<void> {
  const { out, maxTokens = null } = options;
  if (!out) throw new InputError('Name the run folder: --out DIR.');
  const limits = modelsOf(options)
    .filter(isRemote)
    .map((name) => [`max-tokens (${name})`, maxTokens]);
  const experiment = { ...planned, fixed: { ...planned.fixed, ...Object.fromEntries(limits) } };
  if (options.dryRun) return printPlan(experiment, out, options);
  const loading = { ...options, cacheTokens, meter: meterFor(options) };
  const run = new (await import('../experiments/runner.ts')).Run(experiment, out);
  let stop: Error | undefined;
  try {
    experiment.describe().forEach(tell);
    for (const name of modelsOf(options)) await completeAloud(run, name, loading);
  } catch (error) {
    if (!(error instanceof CapReached || error instanceof NoReply)) throw error;
    stop = error;
  } finally {
    run.close();
  }
  await printResults([out], options);
  if (stop)
    tell(
      `${stop.message}\nThe run is not finished, and its results are of what it has. The same command goes on from here.`,
    );
  if (stop instanceof NoReply) process.exitCode = 1;
}
