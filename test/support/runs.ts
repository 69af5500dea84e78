import { join } from 'node:path';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { chosenHarnesses } from '../../src/arena/harness-options.ts';
import { experiments } from '../../src/experiments/index.ts';
import { Run } from '../../src/experiments/runner.ts';
import { RunFolder } from '../../src/store/run-folder.ts';
import { fileWith, readLines, scratch } from './files.ts';

/** A run folder with made-up records, for testing the analyses against arithmetic done by hand. */
export function runWith(kind, records, opening = {}) {
  const folder = new RunFolder(scratch(), { kind, seed: 1, fixed: {}, wording: {}, ...opening });
  folder.begin();
  folder.append(
    records.map((record) => ({ key: JSON.stringify(record), model: 'm', revision: 'r', wording: 'w', ...record })),
  );
  folder.close();
  return folder.folder;
}

/** The records of one pair, from its log-probability under each condition. */
export function pair(position, logprobs, about = {}) {
  return Object.entries(logprobs).map(([condition, logprob]) => ({
    ...{
      format: 'chat',
      game: 'othello',
      notation: 'code',
      source: 'perturbed',
      verdict: 'illegal',
      tokens: 1,
      overlap: 0,
    },
    ...{
      position: `p${position}`,
      item: `p${position}-${about.source}`,
      condition,
      candidate: 'failed',
      logprob,
      greedy: logprob > -1,
    },
    ...about,
  }));
}

/** Does an experiment's missing keys, and gives its folder. */
export async function complete(experiment, model, { folder = scratch(), shard = undefined } = {}) {
  const run = new Run(await experiment, folder, shard);
  try {
    await run.complete(model, {});
  } finally {
    run.close();
  }
  return folder;
}

/** Runs an experiment as its command would, with the options already parsed. */
export async function runExperiment(name, options, model, folder = scratch(), catalog = BUILT_IN) {
  const experiment = experiments.find((each) => each.name === name);
  const defaults = Object.entries(experiment.options).map(([key, option]) => [key, option.default]);
  const plan = await experiment.plan({ ...Object.fromEntries(defaults), ...options }, { folder, catalog, notify() {} });
  return complete(plan, model, { folder });
}

export const variant = (name, yaml) => ({ name, path: fileWith(yaml, `${name}.yaml`) });
export const recordsIn = (folder) => readLines(join(folder, 'records.jsonl'));
/** What these harness files hold. */
export const readOwn = (files, catalog = BUILT_IN) => chosenHarnesses({ variant: files }, [], catalog).own;
