/** What the batch commands share: their options, the dry run, progress, and the tables at the end. */
import type { Command } from 'commander';
import { DEFAULT_MODEL } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import type { Experiment } from '../experiments/experiment.ts';
import type { Run } from '../experiments/runner.ts';
import { duration } from '../report/progress.ts';
import { loadAloud, loadLocal, type ModelOptions, withModelOptions } from './model-options.ts';
import { ProgressLine, print, printJson, tell } from './output.ts';
import { printResults, type ResultOptions, withResultOptions } from './results.ts';
import { list } from './values.ts';

export interface BatchOptions extends ModelOptions, ResultOptions {
  out: string;
  dryRun?: boolean;
}

export function withBatchOptions(command: Command, models: string): Command {
  command
    .requiredOption('--out <dir>', 'the run folder; the same command again does only what is missing')
    .option('--dry-run', 'print the work planned, and do none');
  return withResultOptions(withModelOptions(command, models));
}

export const modelsOf = ({ model = DEFAULT_MODEL }: ModelOptions): string[] => list(model);

async function printPlan(experiment: Experiment, options: BatchOptions): Promise<void> {
  const { joinedManifest, keyedSchema, recordsPath } = await import('../store/run-folder.ts');
  const { readLog } = await import('../store/log-file.ts');
  joinedManifest(options.out, experiment);
  experiment.open(options.out).close?.();
  let stored = 0;
  for (const _ of readLog(recordsPath(options.out), keyedSchema)) stored++;
  const plan = [
    ...experiment.describe(),
    `models: ${modelsOf(options).join(', ')}`,
    `${options.out} holds ${plural(stored, 'record')}`,
  ];
  if (options.json)
    printJson({ kind: experiment.kind, models: modelsOf(options), settings: experiment.settings, stored, plan });
  else print(plan.join('\n'));
}

async function completeAloud(run: Run, name: string, options: BatchOptions, cacheTokens: number): Promise<void> {
  const model = await loadAloud(name, { ...options, cacheTokens });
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
export async function runBatch(experiment: Experiment, options: BatchOptions, cacheTokens: number): Promise<void> {
  if (options.dryRun) return printPlan(experiment, options);
  const run = new (await import('../experiments/runner.ts')).Run(experiment, options.out);
  try {
    experiment.describe().forEach(tell);
    for (const name of modelsOf(options)) await completeAloud(run, name, options, cacheTokens);
  } finally {
    run.close();
  }
  await printResults([options.out], options);
}
