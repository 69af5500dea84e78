// docs/results.md and its figures, as the kept records give them.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gapsIn } from '../dist/src/experiments/gaps.js';
import { drawChart } from '../dist/src/report/page/draw.js';
import { curves } from './curves.mjs';
import { flattening } from './flattening.mjs';
import { play } from './play.mjs';
import { withRecords } from './records.mjs';
import { remedies } from './remedies.mjs';
import { routing } from './routing.mjs';

const inDocs = (path) => fileURLToPath(new URL(`../docs/${path}`, import.meta.url));
export const PAGE = inDocs('results.md');

/** On the page, each table follows a comment that names it. The words round the tables are written by hand. */
export const TABLE = /^<!-- table: ([\w-]+) -->\n(?:\|.*\n)*/gm;

function answerAll(runsOf) {
  function wholeRunsOf(part) {
    const runs = runsOf(part);
    const [gap] = gapsIn(runs);
    if (gap) throw new Error(gap);
    return runs;
  }
  return [flattening, curves, remedies, play, routing].map((answer) => answer(wholeRunsOf));
}

/** Each file's path, with the text that it should have. */
export async function drawFindings() {
  const answers = withRecords(answerAll);
  const tables = new Map(answers.flatMap((answer) => Object.entries(answer.tables)));
  const page = readFileSync(PAGE, 'utf8');
  const placed = Array.from(page.matchAll(TABLE), ([, name]) => name);
  const stray = [...placed, ...tables.keys()].find((name) => !placed.includes(name) || !tables.has(name));
  if (stray) throw new Error(`The table "${stray}" must be both drawn in findings/ and named in docs/results.md.`);

  const files = new Map([[PAGE, page.replace(TABLE, (_, name) => `<!-- table: ${name} -->\n${tables.get(name)}\n`)]]);
  for (const [name, chart] of answers.flatMap((answer) => Object.entries(answer.figures)))
    files.set(inDocs(`images/${name}.svg`), await drawChart(chart));
  return files;
}
