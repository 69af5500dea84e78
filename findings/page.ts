/** The results' two pages and their figures, as the kept records give them. Paths are from the project's root. */
import { readFileSync } from 'node:fs';
import { gridMarkdown } from '../src/report/markdown.ts';
import { drawChart } from '../src/report/page/draw.ts';
import type { Answer } from './common.ts';
import { growth } from './curves.ts';
import { flattening } from './flattening.ts';
import { play } from './play.ts';
import { published } from './published.ts';
import { type RunsOf, withRecords } from './records.ts';
import { remedies } from './remedies.ts';
import { routing } from './routing.ts';
import { tools } from './tools.ts';
import { training } from './training.ts';
import { why } from './why.ts';

export const PAGE = 'docs/results.md';
export const TABLES_PAGE = 'findings/tables.md';

/** On a page, each table follows a comment that names it. The words round the tables are written by hand. */
export const TABLE = /^<!-- table: ([\w-]+) -->\n(?:\|.*\n)*/gm;

const tablesOf = (answers: Answer[]): Answer['tables'] => Object.assign({}, ...answers.map(({ tables }) => tables));

function answerAll(runsOf: RunsOf): Answer[] {
  const answers = [flattening, growth, remedies, play, routing, why, tools, training].map((answer) => answer(runsOf));
  return [...answers, published(runsOf, tablesOf(answers))];
}

/** Each file's path, with the text that it should have. */
export async function drawFindings(): Promise<Map<string, string>> {
  const answers = withRecords(answerAll);
  const tables = tablesOf(answers);
  const pages = [PAGE, TABLES_PAGE].map((path) => ({ path, text: readFileSync(path, 'utf8') }));
  const placed = pages.flatMap(({ text }) => Array.from(text.matchAll(TABLE), ([, name]) => name));
  const stray = [...placed, ...Object.keys(tables)].find((name) => !placed.includes(name) || !tables[name]);
  if (stray) throw new Error(`The table "${stray}" must be both drawn in findings/ and named in ${TABLES_PAGE}.`);

  const files = new Map<string, string>();
  const drawTable = (_: string, name: string): string => `<!-- table: ${name} -->\n${gridMarkdown(tables[name])}\n`;
  for (const { path, text } of pages) files.set(path, text.replace(TABLE, drawTable));
  for (const [name, chart] of answers.flatMap((answer) => Object.entries(answer.figures)))
    files.set(`docs/images/${name}.svg`, await drawChart(chart));
  return files;
}
