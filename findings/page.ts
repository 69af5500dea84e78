/** docs/results.md and its figures, as the kept records give them. Paths are from the project's root. */
import { readFileSync } from 'node:fs';
import { gapsIn } from '../src/experiments/gaps.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { gridMarkdown } from '../src/report/markdown.ts';
import { drawChart } from '../src/report/page/draw.ts';
import type { Answer } from './common.ts';
import { growth } from './curves.ts';
import { flattening } from './flattening.ts';
import { play } from './play.ts';
import { withRecords } from './records.ts';
import { remedies } from './remedies.ts';
import { routing } from './routing.ts';
import { tools } from './tools.ts';
import { why } from './why.ts';

export const PAGE = 'docs/results.md';

/** On the page, each table follows a comment that names it. The words round the tables are written by hand. */
export const TABLE = /^<!-- table: ([\w-]+) -->\n(?:\|.*\n)*/gm;

function answerAll(runsOf: (part: string) => StoredRun[]): Answer[] {
  function whole(part: string): StoredRun[] {
    const runs = runsOf(part);
    const [gap] = gapsIn(runs);
    if (gap) throw new Error(gap);
    return runs;
  }
  const probed = whole('flattening');
  return [
    flattening(probed),
    growth(whole('curves')),
    remedies(whole('remedy'), probed),
    play(whole('play')),
    routing(whole('routing')),
    why(whole('why'), whole('induction'), whole('blind')),
    tools([whole('tools'), whole('tools-quick')]),
  ];
}

/** Each file's path, with the text that it should have. */
export async function drawFindings(): Promise<Map<string, string>> {
  const answers = withRecords(answerAll);
  const tables: Answer['tables'] = Object.assign({}, ...answers.map((answer) => answer.tables));
  const page = readFileSync(PAGE, 'utf8');
  const placed = Array.from(page.matchAll(TABLE), ([, name]) => name);
  const stray = [...placed, ...Object.keys(tables)].find((name) => !placed.includes(name) || !tables[name]);
  if (stray) throw new Error(`The table "${stray}" must be both drawn in findings/ and named in docs/results.md.`);

  const files = new Map([
    [PAGE, page.replace(TABLE, (_, name) => `<!-- table: ${name} -->\n${gridMarkdown(tables[name])}\n`)],
  ]);
  for (const [name, chart] of answers.flatMap((answer) => Object.entries(answer.figures)))
    files.set(`docs/images/${name}.svg`, await drawChart(chart));
  return files;
}
