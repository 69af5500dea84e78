import { readWording } from '../../../harnesses/file.ts';
import { BUILT_IN, knownIn } from '../../arena/catalog.ts';
import { seedOption, wordingOption } from '../../arena/options.ts';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import {
  fileOption,
  listOf,
  nameList,
  nonNegative,
  numbers,
  type OptionValues,
  option,
  wholeNumber,
  withDefault,
} from '../../core/options.ts';
import { plural } from '../../core/text.ts';
import { labelConditions } from '../../store/routing-log.ts';
import type { Experiment } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import { analyseRouting, type RoutingSummary } from './analysis.ts';
import { routingFindings, routingVerdicts } from './findings.ts';
import { measures } from './measures.ts';
import { routing, routingExperiments, type TaskOptions } from './plan.ts';
import { routingRows, type Trials } from './rows.ts';
import { routingTables } from './tables.ts';
import { startWatch } from './watch.ts';

const options = {
  experiment: withDefault(option('names', 'which to run', listOf(routingExperiments)), [...routingExperiments]),
  labels: withDefault(option('names', 'what the memory says of its answers', listOf(labelConditions)), [
    ...labelConditions,
  ]),
  memory: withDefault(option('sizes', 'past orders in a fixed memory', numbers(wholeNumber(0, 256))), [4, 8, 16]),
  seeds: withDefault(option('n', 'seeds for the fixed memories', wholeNumber(1, 10_000)), 10),
  orders: withDefault(option('n', 'test orders for each seed', wholeNumber(1, 10_000)), 60),
  runs: withDefault(option('n', 'online runs', wholeNumber(1, 10_000)), 30),
  seed: seedOption,
  temperature: withDefault(
    option('list', 'sample at each of these temperatures, seeded; 0 is greedy', numbers(nonNegative)),
    [0],
  ),
  task: fileOption('your own task: CSV or JSON Lines with an input and its answer'),
  columns: option('names', "the task's columns, as INPUT,ANSWER or INPUT,ANSWER,GROUP", nameList),
  wording: wordingOption,
};

type RoutingChoices = OptionValues<typeof options>;

/** With the files that the options name read in. */
async function chosenTask(choices: RoutingChoices, notify: (text: string) => void): Promise<TaskOptions> {
  const { task, columns, wording, temperature, seed = 1 } = choices;
  if (columns && task === undefined) throw new InputError('--columns goes with --task.');
  const { parseTask } = await import('./task-file.ts');
  const notices: string[] = [];
  const examples =
    task === undefined
      ? undefined
      : parseTask(await readInput(task, 'task'), task, columns, (notice) => notices.push(notice));
  for (const notice of notices) notify(notice);
  return { examples, notices, wording: readWording(wording, knownIn(BUILT_IN)), temperature: temperature[0], seed };
}

export const routingExperiment: Experiment<typeof options, RoutingSummary, Trials> = {
  name: 'routing',
  title: 'Routing',
  description: 'test whether a model reads the reward labels in its memory, by flipping them',
  options,
  cacheTokens: 16_384,
  clusterNoun: 'seeds or runs',
  async plan(choices, { notify }) {
    const { experiment: experiments, temperature: temperatures, labels, memory, seeds, runs, orders } = choices;
    return routing({
      ...(await chosenTask(choices, notify)),
      experiments,
      temperatures,
      labels,
      memory,
      seeds,
      runs,
      orders,
    });
  },
  analyse: analyseRouting,
  rows: routingRows,
  headline: (runs, model) =>
    headlineOf(
      routingRows(runs),
      model,
      measures.gap,
      ({ experiment }) => `accuracy with true labels less flipped ones (${experiment})`,
    ),
  size: ({ trials }) => plural(trials, 'trial'),
  findings: routingFindings,
  tables: routingTables,
  closing: routingVerdicts,
  watch: {
    help: 'watch one online run, true beside flipped',
    ignores: ['labels', 'memory'],
    async prepare(choices, notify) {
      if (choices.temperature.length > 1) throw new InputError('--watch takes one temperature.');
      const task = await chosenTask(choices, notify);
      return (model, signal) => startWatch(model, task, signal);
    },
  },
};
