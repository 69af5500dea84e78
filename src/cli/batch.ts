/** What the batch commands share: their options, the dry run, progress, and the tables at the end. */

import { type Command, InvalidArgumentError } from 'commander';
import { InputError, NoReply } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import { nameList, type OptionValues, option, switchOption } from '../core/options.ts';
import { DEFAULT_MODEL } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import type { Experiment } from '../experiments/experiment.ts';
import { withLadder, withRemoteLimits } from '../experiments/for-models.ts';
import type { Plan } from '../experiments/plan.ts';
import type { Shard } from '../experiments/shards.ts';
import { backendOf, loadModel } from '../models/backends.ts';
import { requireAbility } from '../models/model.ts';
import { CapReached } from '../models/remote/meter.ts';
import { shortNames } from '../report/names.ts';
import { readLog } from '../store/log-file.ts';
import { joinedManifest, keyedSchema, recordsPath } from '../store/run-folder.ts';
import { withOptions } from './flags.ts';
import {
  identify,
  loadWithProgress,
  type ModelFlags,
  meterFor,
  withModelOptions,
  withRemoteOptions,
} from './model-options.ts';
import { print, printJson, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';
import { completeWithProgress, withLiveView } from './progress.ts';
import { printResults, type ResultOptions, resultOptions } from './results.ts';

function parseShard(text: string): Shard {
  const [index, count] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [0, 0];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give I/N, with I from 1 to N.');
}

const batchOptions = {
  out: option(
    'dir',
    'the run folder, which only --dry-run can do without; the same command again does only what is missing',
    String,
  ),
  shard: option('i/n', 'do only part i of n, split by position or seed; "backfire merge" joins the parts', parseShard),
  dryRun: switchOption('print the work planned, and do none'),
  plain: switchOption('print plain lines, and draw no screen or live view'),
  ascii: switchOption('draw with ASCII only'),
};
export type BatchOptions = OptionValues<typeof batchOptions> & ModelFlags & ResultOptions & PluginOptions;

export function withBatchOptions(command: Command, models: string, usual?: string): Command {
  withModelOptions(withOptions(command, batchOptions), models, usual);
  return withRemoteOptions(withOptions(command, resultOptions));
}

const modelsOf = ({ model = DEFAULT_MODEL }: ModelFlags): string[] => nameList(model);

/** How many records the folder holds. One that this plan could not go on with is refused. */
function countStored(plan: Plan, out: string): number {
  joinedManifest(out, plan);
  plan.open(out).close?.();
  let stored = 0;
  for (const _ of readLog(recordsPath(out), keyedSchema)) stored++;
  return stored;
}

function printPlan(plan: Plan, options: BatchOptions): void {
  const { out } = options;
  const stored = out ? countStored(plan, out) : 0;
  const models = modelsOf(options);
  const lines = [...plan.describe(), `models: ${models.join(', ')}`];
  if (out) lines.push(`${out} holds ${plural(stored, 'record')}`);
  if (options.json) printJson({ kind: plan.kind, models, settings: plan.settings, stored, plan: lines });
  else print(lines.join('\n'));
}

async function planFor(experiment: Experiment, options: BatchOptions): Promise<Plan> {
  const models = modelsOf(options);
  if (experiment.needsScores) {
    for (const name of models) requireAbility('score', name, backendOf(name).can, experiment.title);
  }
  const plan = await experiment.plan(
    { ...options },
    { folder: options.out, models, maxCalls: options.maxCalls, notify: tell, catalog: options.catalog },
  );
  if (plan.staged && models.length < 2)
    throw new InputError('--ladder needs two models or more, in order: --model A,B,C.');
  if (!options.out && !options.dryRun) throw new InputError('Name the run folder: --out DIR.');
  const stages: ModelInfo[] = [];
  if (plan.staged && !options.dryRun) {
    for (const name of models) stages.push(await identify(name, options));
  }
  return withLadder(withRemoteLimits(plan, models, options.maxTokens), stages);
}

export async function runBatch(experiment: Experiment, options: BatchOptions): Promise<void> {
  const plan = await planFor(experiment, options);
  if (options.dryRun) return printPlan(plan, options);
  const out = options.out as string;
  // A back end that cannot sample is refused as it loads, if any of the temperatures is above 0.
  const temperature = Math.max(...[plan.settings.temperature ?? 0].flat().map(Number));
  const loading = {
    ...options,
    temperature,
    cacheTokens: experiment.cacheTokens,
    longRun: true,
    meter: meterFor(options),
  };
  const run = new (await import('../experiments/runner.ts')).Run(plan, out, options.shard);
  let stop: Error | undefined;
  try {
    plan.describe().forEach(tell);
    if (options.shard) {
      for (const name of modelsOf(options)) run.listKeys([await identify(name, options)]);
    }
    const models = modelsOf(options);
    const shorten = shortNames(models);
    const parts = models.map((name) => ({ name: shorten(name), unit: plan.unit }));
    await withLiveView(parts, options, async (screen) => {
      for (const name of models) {
        const model = await loadWithProgress(loadModel, name, loading);
        await completeWithProgress({ run, model, name, part: shorten(name) }, loading, screen).finally(() =>
          model.close(),
        );
      }
    });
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
