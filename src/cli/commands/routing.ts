import { type Command, Option } from 'commander';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import { type Labels, labelConditions } from '../../core/routing.ts';
import { DEFAULT_MODEL } from '../../core/settings.ts';
import type { Experiment } from '../../experiments/experiment.ts';
import type { RoutingOptions, TaskOptions } from '../../experiments/routing/plan.ts';
import { defaultProgramme, openArena, printLive, type ViewOptions, wantsScreen } from '../arena.ts';
import { type BatchCommand, type BatchOptions, runBatch, withBatchOptions } from '../batch.ts';
import { readWording, seedOption, temperatureOption, wordingOption } from '../game-options.ts';
import { SERVERS, withRemoteOptions } from '../model-options.ts';
import { tell } from '../output.ts';
import { list, listOf, whole } from '../values.ts';

interface Options extends BatchOptions, ViewOptions, Pick<RoutingOptions, 'seeds' | 'runs' | 'orders'> {
  experiment?: RoutingOptions['experiments'];
  labels?: Labels[];
  memory?: number[];
  seed?: number;
  temperature?: number;
  task?: string;
  columns?: string[];
  wording?: string;
  watch?: boolean;
  save?: string;
}

async function taskOptions({ task, columns, wording, temperature = 0, seed = 1 }: Options): Promise<TaskOptions> {
  if (columns && task === undefined) throw new InputError('--columns goes with --task.');
  const { parseTask } = await import('../../experiments/routing/task-file.ts');
  const notices: string[] = [];
  const examples =
    task === undefined
      ? undefined
      : parseTask(await readInput(task, 'task'), task, columns, (notice) => notices.push(notice));
  for (const notice of notices) tell(notice);
  return { examples, notices, wording: await readWording(wording), temperature, seed };
}

async function watch(task: TaskOptions, options: Options): Promise<void> {
  const { startWatch } = await import('../../experiments/routing/watch.ts');
  const name = options.model ?? DEFAULT_MODEL;
  if (options.save) (await import('../../store/episodes.ts')).checkReplaceable(options.save);
  if (wantsScreen(options))
    await openArena(options, { ...defaultProgramme, model: name }, (arena) =>
      arena.start(name, (model, signal) => startWatch(model, task, signal), options.save),
    );
  await printLive(name, (model) => startWatch(model, task), options);
}

async function plan(options: Options): Promise<Experiment> {
  const {
    experiment = ['fixed', 'online'],
    labels = [...labelConditions],
    memory = [4, 8, 16],
    seeds,
    runs,
    orders,
  } = options;
  const { routing } = await import('../../experiments/routing/plan.ts');
  return routing({ ...(await taskOptions(options)), experiments: experiment, labels, memory, seeds, runs, orders });
}

export const routingCommand: BatchCommand<Options> = {
  cacheTokens: 16_384,
  plan,
  define: (command) =>
    command
      .option('--experiment <names>', 'fixed, online (default: both)', listOf(['fixed', 'online']))
      .option('--labels <names>', `${labelConditions.join(', ')} (default: all)`, listOf(labelConditions))
      .option('--memory <sizes>', 'past orders in a fixed memory (default: 4,8,16)', (text) => [
        ...new Set(list(text).map(whole(0, 256))),
      ])
      .option('--seeds <n>', 'seeds for the fixed memories', whole(1, 10_000), 10)
      .option('--orders <n>', 'test orders for each seed', whole(1, 10_000), 60)
      .option('--runs <n>', 'online runs', whole(1, 10_000), 30)
      .addOption(seedOption())
      .addOption(temperatureOption())
      .option('--task <file>', 'your own task: CSV or JSON Lines with an input and its answer')
      .option('--columns <names>', "the task's columns, as INPUT,ANSWER or INPUT,ANSWER,GROUP", list)
      .addOption(wordingOption()),
};

async function run(options: Options): Promise<void> {
  if (options.watch) return watch(await taskOptions(options), options);
  if (options.save) throw new InputError('--save goes with --watch.');
  return runBatch(await plan(options), options, routingCommand.cacheTokens);
}

export function routing(program: Command): void {
  const command = routingCommand
    .define(program.command('routing'))
    .description('test whether a model reads the reward labels in its memory, by flipping them')
    .addOption(
      new Option('--watch', 'watch one online run, true beside flipped').conflicts([
        'out',
        'dryRun',
        'csv',
        'html',
        'shard',
        'labels',
        'memory',
      ]),
    )
    .option('--save <file>', 'with --watch: also write the run to this file')
    .option('--plain', 'with --watch: print plain lines, and open no screen')
    .option('--ascii', 'with --watch: draw with ASCII only');
  withRemoteOptions(withBatchOptions(command, `Hugging Face ids, folders, or ${SERVERS}`)).action(run);
}
