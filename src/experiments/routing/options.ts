/** Routing's options, and the task that they come to once the files that they name are read. */

import { readWording } from '../../../harnesses/file.ts';
import { subjectWording } from '../../../transcripts/wording.ts';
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
import { labelConditions } from '../../store/routing-log.ts';
import type { RoutingSetup } from './ask.ts';
import { orderTask, ownTask } from './task.ts';

export const routingExperiments = ['fixed', 'online'] as const;

export const routingOptions = {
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

export type RoutingChoices = OptionValues<typeof routingOptions>;

/** It has the first of the temperatures. */
export async function chosenSetup(choices: RoutingChoices, notify: (text: string) => void): Promise<RoutingSetup> {
  const { task: path, columns } = choices;
  if (columns && path === undefined) throw new InputError('--columns goes with --task.');
  const { parseTask } = await import('./task-file.ts');
  const notices: string[] = [];
  const examples =
    path === undefined
      ? undefined
      : parseTask(await readInput(path, 'task'), path, columns, (notice) => notices.push(notice));
  for (const notice of notices) notify(notice);
  const wording = subjectWording(examples ? 'task' : 'routing', readWording(choices.wording, knownIn(BUILT_IN)));
  const task = examples ? ownTask(examples) : orderTask(wording);
  return { task, wording, temperature: choices.temperature[0], notices };
}
