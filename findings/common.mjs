// What the five answers share: the models' names and order, and tables in Markdown.
import { groupBy } from '../dist/src/core/lists.js';
import { cellText, headingOf } from '../dist/src/report/table.js';

const NAMES = new Map([
  ['HuggingFaceTB/SmolLM2-135M-Instruct', 'SmolLM2-135M'],
  ['HuggingFaceTB/SmolLM2-360M-Instruct', 'SmolLM2-360M'],
  ['ibm-granite/granite-4.0-350m', 'Granite-350M'],
  ['allenai/OLMo-2-0425-1B-Instruct', 'OLMo-2-1B'],
  ['HuggingFaceTB/SmolLM2-1.7B-Instruct', 'SmolLM2-1.7B'],
  ['HuggingFaceTB/SmolLM3-3B', 'SmolLM3-3B'],
]);

/** Things that each have a `model`, as a list of [short name, that model's things], in the page's order. */
export function byModel(things) {
  const groups = groupBy(things, ({ model }) => model);
  const unknown = [...groups.keys()].find((model) => !NAMES.has(model));
  if (unknown) throw new Error(`The records hold ${unknown}, which findings/common.mjs has no name for.`);
  return [...NAMES].filter(([model]) => groups.has(model)).map(([model, name]) => [name, groups.get(model)]);
}

/** `columns` are [heading, unit], as in a report's tables, whose way of writing an estimate this shares. */
export function markdownTable(columns, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [
    line(columns.map(headingOf)),
    `|${'---|'.repeat(columns.length)}`,
    ...rows.map((row) => line(columns.map(([, unit], column) => cellText(row[column], unit)))),
  ].join('\n');
}

/** Charts as the small panels of one figure. `panels` are [title, chart]. */
export function inPanels(panels, columns, size) {
  return {
    config: panels[0][1].config,
    columns,
    resolve: { scale: { x: 'shared', y: 'shared' } },
    concat: panels.map(([title, { config: _, ...chart }]) => ({ ...chart, ...size, title })),
  };
}
