/** What the answers share. An answer has its tables and figures under the names that the page gives them. */
import { type Item, traces } from '../src/experiments/probe/measures.ts';
import { groupsOf, type Row } from '../src/experiments/rows.ts';
import { type Column, type Grid, headed } from '../src/report/lines.ts';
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

export const code = (name: string): string => `\`${name}\``;
export const meanOf = (name: string, heading: string, unit: Column['unit'] = 'share'): Column => ({
  name,
  heading,
  unit,
  part: 'mean',
});

export const correctMove = headed(traces.correctChange, 'Correct move against no trace, nats');

/** Where a model's own error is the very slip that was planted at that position, the move counts once. */
export function distinctFailures(items: Item[]): Item[] {
  return groupsOf(items, ['model', 'position', 'failed']).flatMap(({ rows }) => rows.slice(-1));
}
