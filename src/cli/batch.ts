/** What the batch commands share: their options, the dry run, progress, and the tables at the end. */
import { type Command, InvalidArgumentError } from 'commander';
import { InputError, NoReply } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { DEFAULT_MODEL } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import type { Experiment } from '../experiments/experiment.ts';
import type { Run } from '../experiments/runner.ts';
import type { Shard } from '../experiments/shards.ts';
import { backendOf, loadModel, loadScoringModel } from '../models/backends.ts';
import type { LoadOptions } from '../models/load.ts';
import type { Model } from '../models/model.ts';
import { CapReached } from '../models/remote/meter.ts';
import { duration } from '../report/progress.ts';
import { identify, loadAloud, type ModelOptions, meterFor, withModelOptions } from './model-options.ts';
import { ProgressLine, print, printJson, tell } from './output.ts';
import { printResults, type ResultOptions, withResultOptions } from './results.ts';
import { list } from './values.ts';

export interface BatchOptions extends ModelOptions, ResultOptions {
  out?: string;
  dryRun?: boolean;
  shard?: Shard;
}

/** A batch command's own part, which a study uses too. */
export interface BatchCommand<Options> {
  /** Adds the options that say what is measured. */
  define(command: Command): Command;
  plan(options: Options): Promise<Experiment>;
  /** As much of the cache as its consecutive jobs can share. */
  cacheTokens: number;
}

function parseShard(text: string): Shard {
  const [index, count] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [0, 0];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give I/N, with I from 1 to N.');
}

/** Stages are known by their revisions, since two can share a name. One stage is no ladder. */
export function ladderOf(models: ModelInfo[]): string[] | undefined {
  const stages = unique(models.map(({ model, revision }) => `${model}@${revision}`));
  return stages.length > 1 ? stages : undefined;
}

/** Where the server's decoder writes the reply, its limit changes what the records mean. */
export function withRemoteLimits(experiment: Experiment, models: string[], { maxTokens }: ModelOptions): Experiment {
  const limits = models
    .filter((name) => !backendOf(name).can.constrain)
    .map((name) => [`max-tokens (${name})`, maxTokens ?? null]);
  return { ...experiment, fixed: { ...experiment.fixed, ...Object.fromEntries(limits) } };
}

export function withBatchOptions(command: Command, models: string, usual?: string): Command {
  command
    .option('--out <dir>', 'the run folder (required); the same command again does only what is missing')
    .option(
      '--shard <i/n>',
      'do only part i of n, split by position or seed; "backfire merge" joins the parts',
      parseShard,
    )
    .option('--dry-run', 'print the work planned, and do none');
  return withResultOptions(withModelOptions(command, models, usual));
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

export async function completeAloud(run: Run, model: Model, name: string, options: LoadOptions): Promise<void> {
  const line = new ProgressLine();
  const { unit } = run.experiment;
  let [started, last] = [0, ''];
  try {
    await run.complete(model, {
      loadOnCpu: () => loadScoringModel(name, { ...options, device: 'cpu', cacheTokens: 0, longRun: false }),
      onNote: tell,
      onProgress(done, total) {
        started ||= performance.now();
        const seconds = (performance.now() - started) / 1000;
        const rate = done / seconds;
        last = `${plural(done, unit.slice(0, -1))} in ${duration(seconds)}`;
        if (done > 0)
          line.update(
            `${done} of ${total} ${unit}, ${rate.toFixed(rate < 1 ? 2 : 1)} a second, ${duration((total - done) / rate)} left`,
            done / total,
          );
      },
    });
  } finally {
    line.clear();
    if (last) tell(last);
  }
}

export async function runBatch(planned: Experiment, options: BatchOptions, cacheTokens: number): Promise<void> {
  const { out } = options;
  if (!out) throw new InputError('Name the run folder: --out DIR.');
  const experiment = withRemoteLimits(planned, modelsOf(options), options);
  if (options.dryRun) return printPlan(experiment, out, options);
  const loading = { ...options, cacheTokens, longRun: true, meter: meterFor(options) };
  const run = new (await import('../experiments/runner.ts')).Run(experiment, out, options.shard);
  let stop: Error | undefined;
  try {
    experiment.describe().forEach(tell);
    for (const name of options.shard ? modelsOf(options) : []) run.plan([await identify(name, options)]);
    for (const name of modelsOf(options)) {
      const model = await loadAloud(loadModel, name, loading);
      await completeAloud(run, model, name, loading).finally(() => model.close());
    }
  } catch (error) {
    if (!(error instanceof CapReached || error instanceof NoReply)) throw error;
    stop = error;
  } finally {
    run.close();
  }
  await printResults([out], options, { gaps: stop && [stop.message] });
  if (stop)
    tell(
      `${stop.message}\nThe run is not finished, and its results are of what it has. The same command goes on from here.`,
    );
  if (stop instanceof NoReply) process.exitCode = 1;
}
