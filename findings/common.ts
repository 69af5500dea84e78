/** What the answers share. An answer has its tables and figures under the names that the page gives them. */

import { BUILT_IN } from '../src/arena/catalog.ts';
import { capitalized } from '../src/core/text.ts';
import { changeIn, estimatesOf, type Measure } from '../src/experiments/measures.ts';
import { gainsOf } from '../src/experiments/probe/analysis.ts';
import { type Item, traces, under } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { againstBaseline, type Measures, stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { groupsOf, type Row } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { type Column, type Grid, grid, headed, type Line } from '../src/report/lines.ts';
import type { Chart } from '../src/report/table.ts';

export interface Answer {
  tables: Record<string, Grid>;
  figures: Record<string, Chart>;
}

const NAMES = new Map([
  ['HuggingFaceTB/SmolLM2-135M-Instruct', 'SmolLM2-135M'],
  ['HuggingFaceTB/SmolLM2-360M-Instruct', 'SmolLM2-360M'],
  ['ibm-granite/granite-4.0-350m', 'Granite-350M'],
  ['allenai/OLMo-2-0425-1B-Instruct', 'OLMo-2-1B'],
  ['HuggingFaceTB/SmolLM2-1.7B-Instruct', 'SmolLM2-1.7B'],
  ['HuggingFaceTB/SmolLM3-3B', 'SmolLM3-3B'],
  ['openai-community/gpt2', 'GPT-2'],
]);

/** Each model's result under its short name, in the page's order. */
export function named<T>(results: [model: string, result: T][]): [string, T][] {
  const unknown = results.find(([model]) => !NAMES.has(model));
  if (unknown) throw new Error(`The records hold ${unknown[0]}, which findings/common.ts has no name for.`);
  return [...NAMES].flatMap(([model, name]) =>
    results.filter(([own]) => own === model).map(([, result]): [string, T] => [name, result]),
  );
}

export function byModel<Own extends Row, T>(rows: Own[], of: (own: Own[]) => T): [string, T][] {
  return named(groupsOf(rows, ['model']).map((group) => [`${group.values.model}`, of(group.rows)]));
}

/** Each model's lines, with its name before their labels. */
export function underModels<Result>(models: [string, Result][], linesOf: (result: Result) => Line[]): Line[] {
  return models.flatMap(([model, result]) =>
    linesOf(result).map(([label, cells]): Line => [[model, label].flat(), cells]),
  );
}

/** Each harness of free play: its own mean of the first measure, and its change in each against `verbatim`. */
export function harnessTable(runs: StoredRun[], shown: Measure<keyof Measures>[]): Grid {
  const models = byModel(rolloutRows(runs, BUILT_IN).inOrder, stratumOf);
  const [first] = shown;
  const lines = underModels(models, (model) => {
    const changes = new Map(againstBaseline(model));
    return Object.entries(model.harnesses).map(([harness, own]) => {
      return [code(harness), { ...changes.get(harness), own: own[first.name] }];
    });
  });
  return grid(['Model', 'Harness'], lines, [
    meanOf('own', capitalized(first.heading), first.unit),
    ...shown.map((measure) => headed(changeIn(measure), `Change in ${measure.heading}`)),
  ]);
}

export const code = (name: string): string => `\`${name}\``;
export const meanOf = (name: string, heading: string, unit: Column['unit'] = 'share'): Column => ({
  name,
  heading,
  unit,
  part: 'mean',
});

export const correctMove = headed(traces.correctChange, 'Correct move against no trace, nats');

/** Each trace against the plain one, on the same failures. */
export function traceTable(runs: StoredRun[], names: string[]): Grid {
  const models = byModel(distinctFailures(probeRows(runs).all), (items) => items);
  const lines = underModels(models, (items) => {
    const plain = gainsOf(items).greedyAfter;
    const shown = [traces.greedyAgainstFail, traces.againstFail, correctMove];
    return names.map((name) => [code(name), { ...estimatesOf(under(items, name), shown), plain }]);
  });
  return grid(['Model', 'Trace'], lines, [
    meanOf('plain', 'Greedy repeats, plain'),
    headed(traces.greedyAgainstFail, 'Change in them'),
    headed(traces.againstFail, 'Failed move against the plain trace, nats'),
    correctMove,
  ]);
}

/** Where a model's own error is the very slip that was planted at that position, the move counts once. */
export function distinctFailures(items: Item[]): Item[] {
  return groupsOf(items, ['model', 'position', 'failed']).flatMap(({ rows }) => rows.slice(-1));
}
