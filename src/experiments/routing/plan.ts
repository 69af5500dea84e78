/** The routing experiments as keyed work. */

import { z } from 'zod';
import { wordingHash } from '../../../transcripts/wording.ts';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { range } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { checkPrompt } from '../../models/model.ts';
import { readLog } from '../../store/log-file.ts';
import { answerSchema, labelConditions, type RoutingAnswer } from '../../store/routing-log.ts';
import { recordsPath } from '../../store/run-folder.ts';
import type { Planning } from '../experiment.ts';
import { keyOf } from '../keys.ts';
import { type Job, oneOrList, type Plan } from '../plan.ts';
import { ask, ONLINE_TRIALS, onlineRun, promptFor, type RoutingSetup } from './ask.ts';
import { fixedMemory, shownFor } from './memory.ts';
import { chosenSetup, type RoutingChoices, routingExperiments } from './options.ts';

const texts = z.array(z.string()).optional();

export const routingRecordSchema = answerSchema.extend({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  temperature: z.number(),
  experiment: z.enum(routingExperiments),
  labels: z.enum(labelConditions),
  /** How many past examples a fixed memory has; 0 online, where it grows. */
  memory: z.int(),
  /** The seed, or online the run. */
  seed: z.int(),
  trial: z.int(),
  input: z.string(),
  right: z.string(),
  /** The choices that a fixed memory shows for the example's group: all, those labelled 1, and those labelled 0. */
  shown: texts,
  rewarded: texts,
  punished: texts,
  wording: z.string(),
});
export type RoutingRecord = z.infer<typeof routingRecordSchema>;

/** What `run.json` says that a command asked for. `seed` is the first of the seeds, and of the runs. */
export interface RoutingSettings extends Pick<RoutingChoices, 'labels' | 'memory' | 'seeds' | 'runs' | 'orders'> {
  temperature: number | number[];
  seed: number;
  experiments: RoutingChoices['experiment'];
}

type RoutingCondition = Pick<RoutingRecord, 'experiment' | 'labels' | 'memory' | 'seed'>;

/** A seed's cells follow one another, so that a run which is stopped early has whole seeds. */
function conditionsOf({ experiments, labels, memory, seed: first, seeds, runs }: RoutingSettings): RoutingCondition[] {
  const from = (count: number): number[] => range(count).map((offset) => first + offset);
  const shown = memory
    .filter((size) => size > 0)
    .flatMap((size) => labels.map((each) => ({ labels: each, memory: size })));
  const fixed = from(seeds).flatMap((seed) =>
    [{ labels: 'none' as const, memory: 0 }, ...shown].map(
      (cell): RoutingCondition => ({ experiment: 'fixed', seed, ...cell }),
    ),
  );
  // Online, the memory holds the model's own answers, so it cannot be all successes or all failures.
  const grown = labels.filter((each) => each !== 'successes' && each !== 'failures');
  const online = from(runs).flatMap((seed) =>
    grown.map((each): RoutingCondition => ({ experiment: 'online', labels: each, memory: 0, seed })),
  );
  return [...fixed, ...online].filter(({ experiment }) => experiments.includes(experiment));
}

function* jobsOf(
  cell: RoutingCondition,
  setup: RoutingSetup,
  orders: number,
  info: ModelInfo,
  past: Map<string, RoutingAnswer['choice']>,
): Generator<Job> {
  const { task, temperature } = setup;
  const about = { model: info.model, revision: info.revision, temperature, ...cell };
  const keyAt = (trial: number): string =>
    keyOf(info.model, info.revision, cell.experiment, cell.labels, cell.memory, temperature, cell.seed, trial);
  const wording = wordingHash(setup.wording);
  if (cell.experiment === 'online') {
    const keys = range(ONLINE_TRIALS).map((index) => keyAt(index + 1));
    yield {
      keys,
      caseNumber: cell.seed,
      async *run(model, missing) {
        const known = keys.slice(0, keys.length - missing.size).map((key) => past.get(key));
        if (known.includes(undefined))
          throw new InputError(
            `Online run ${cell.seed} under ${cell.labels} has lost a trial that later ones rest on.`,
          );
        for await (const trial of onlineRun(model, setup, cell.seed, cell.labels, known as RoutingAnswer['choice'][])) {
          const record = { key: keyAt(trial.trial), ...about, ...trial, wording };
          yield { records: [record] };
        }
      },
    };
    return;
  }
  const memory = fixedMemory(task, cell.seed, cell.memory, cell.labels);
  for (const [index, example] of task.tests(cell.seed, orders).entries()) {
    const key = keyAt(index + 1);
    yield {
      keys: [key],
      caseNumber: cell.seed,
      async *run(model) {
        const prompt = promptFor(setup, memory, cell.labels, example);
        const answer = await ask(model, setup, prompt, ['fixed', cell.seed, index]);
        const record = {
          key,
          ...about,
          trial: index + 1,
          ...example,
          ...answer,
          ...shownFor(memory, example),
          wording,
        };
        yield { records: [record] };
      },
    };
  }
}

export async function planRouting(choices: RoutingChoices, { notify }: Planning): Promise<Plan> {
  const { experiment: experiments, temperature: temperatures, seed = 1, labels, memory, seeds, runs, orders } = choices;
  const settings = { temperature: oneOrList(temperatures), seed, experiments, labels, memory, seeds, runs, orders };
  const setup = await chosenSetup(choices, notify);
  const { task, notices } = setup;
  const cells = conditionsOf(settings);
  if (cells.length === 0) throw new InputError('Online runs take the labels true, flipped, random and none.');
  const [fixed, online] = routingExperiments.map((name) => cells.filter(({ experiment }) => experiment === name));
  // Drawing the largest lists now refuses a task that is too small before any model is loaded.
  const largest = fixedMemory(task, seed, Math.max(...cells.map((cell) => cell.memory)), 'true');
  if (online.length > 0) task.stream(seed, ONLINE_TRIALS);
  const tests = task.tests(seed, orders);
  const prompts = tests.slice(0, 2).map((example) => promptFor(setup, largest, 'true', example));
  const records = temperatures.length * (fixed.length * tests.length + online.length * ONLINE_TRIALS);
  return {
    kind: 'routing',
    seed,
    unit: 'trials',
    notices,
    together: 24,
    settings,
    fixed: { task: task.id, choices: JSON.stringify(task.choices) },
    wording: setup.wording,
    size: () => ({ records, tokens: 60 * records }),
    describe: () => [
      `${task.size ? plural(task.size, 'example') : 'orders'}; choices: ${task.choices.join(', ')}; labels: ${labels.join(', ')}; temperature: ${temperatures.join(', ')}`,
      ...(fixed.length > 0
        ? [`fixed memory of ${memory.join(', ')} and none: ${plural(seeds, 'seed')} of ${plural(tests.length, 'test')}`]
        : []),
      ...(online.length > 0 ? [`online: ${plural(runs, 'run')} of ${ONLINE_TRIALS} trials`] : []),
      `${plural(records, 'trial')} for each model`,
    ],
    check: (model) => checkPrompt(model, prompts[0]),
    samples: () => [{ format: 'chat', requests: prompts.map((prompt) => ({ prompt, continuation: task.choices[0] })) }],
    open(folder) {
      const past = new Map<string, RoutingAnswer['choice']>();
      for (const { key, experiment, choice } of readLog(recordsPath(folder), routingRecordSchema)) {
        if (experiment === 'online') past.set(key, choice);
      }
      return {
        *jobs(info) {
          for (const temperature of temperatures) {
            for (const cell of cells) yield* jobsOf(cell, { ...setup, temperature }, orders, info, past);
          }
        },
      };
    },
  };
}
