/** Printing what run folders hold. */

import { InputError } from '../core/errors.ts';
import { writeWhole } from '../core/files.ts';
import { unique } from '../core/lists.ts';
import { fileOption, type OptionValues, option, switchOption } from '../core/options.ts';
import { reportOf } from '../experiments/report.ts';
import { fieldNames, type Row } from '../experiments/rows.ts';
import { type Split, splitBy, splitSentence, splitTables } from '../experiments/split.ts';
import { experimentOf, type Summary, summarize } from '../experiments/summary.ts';
import { MOST_FINDINGS, type Report } from '../report/report.ts';
import { withoutEmptyCells } from '../report/table.ts';
import { print, printJson, tableWidth, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';

export const resultOptions = {
  all: switchOption('on a terminal, print every table and not only the main ones'),
  json: switchOption('print one JSON summary in place of the tables'),
  csv: option('dir', 'also write each table as a CSV file, and a row for each item, episode or trial', String),
  latex: option('dir', 'also write each table as a LaTeX file', String),
  html: fileOption('also write one page with figures, and the figures as SVG beside it'),
};
export type ResultOptions = OptionValues<typeof resultOptions>;

interface Printout {
  reports: Report[];
  json: object;
  /** What was not done. It heads the page. */
  gaps?: string[];
  /** For each report, where it has rows of its own. */
  rows?: { id: string; rows: Row[] }[];
}

/** A user's items and tasks may hold secrets, and a report is made to be shared. */
export async function printReports(printout: Printout, options: ResultOptions): Promise<void> {
  const secrets = new (await import('../agents/secrets.ts')).Secrets();
  const { reports, json, gaps = [], rows = [] } = secrets.masked(printout);
  secrets.notices.forEach(tell);
  const { all, csv, latex, html } = options;
  if (options.json) printJson(json);
  else print((await import('../report/terminal.ts')).reportsText(reports, tableWidth(), all || !process.stdout.isTTY));
  if (html !== undefined) {
    const { writePage } = await import('../report/page/page.ts');
    tell(`Wrote ${html}, and its figures to ${await writePage(html, reports, gaps)}`);
  }
  const numbered = (id: string, index: number): string => (reports.length > 1 ? `${index + 1}-${id}` : id);
  const tables = reports.flatMap((report, index) =>
    report.tables.map((table) => ({ ...table, id: numbered(table.id, index) })),
  );
  if (latex !== undefined) {
    const { writeLatex } = await import('../report/latex.ts');
    for (const table of tables) writeLatex(latex, table);
    tell(`Wrote ${tables.length} LaTeX files to ${latex}`);
  }
  if (csv === undefined) return;
  const { tableLines, writeCsv } = await import('../report/csv.ts');
  for (const table of tables) writeCsv(csv, table.id, tableLines(table));
  for (const [index, { id, rows: own }] of rows.entries()) {
    const names = fieldNames(own);
    writeCsv(csv, numbered(id, index), [names, ...own.map(({ fields }) => names.map((name) => fields[name]))]);
  }
  tell(`Wrote ${tables.length + rows.length} CSV files to ${csv}`);
}

/** One for each summary. In a study, a part that lacks the fields has none. */
function splitsOf(summaries: Summary[], by: string[]): (Split | undefined)[] {
  const splits = summaries.map(({ rows }) => splitBy(rows, by));
  if (splits.some(Boolean)) return splits;
  const names = unique(summaries.flatMap(({ rows }) => fieldNames(rows.all)));
  throw new InputError(`These records cannot be split by ${by.join(' and ')}. Their fields are: ${names.join(', ')}.`);
}

/** The split's table becomes the main one. */
function withSplit(report: Report, { kind, rows }: Summary, split: Split | undefined): Report {
  if (!split)
    return { ...report, warnings: [...report.warnings, `Its ${rows.of} lack a field of --by, so they are not split.`] };
  const others = report.tables.map((table) => ({ ...table, main: false }));
  const findings = [...splitSentence(split, rows), ...report.findings].slice(0, MOST_FINDINGS);
  return {
    ...report,
    findings,
    tables: [...splitTables(split, rows, kind).flatMap(withoutEmptyCells), ...others],
  };
}

/** `more` joins the JSON summary. Its `gaps` say what was not done. */
export async function printResults(
  folders: string[],
  options: ResultOptions & PluginOptions & { by?: string[]; out?: string },
  more: { gaps?: string[]; [field: string]: unknown } = {},
): Promise<void> {
  const { by, csv, catalog } = options;
  const summaries = summarize(folders, catalog);
  // A command that only reads a folder has no --out, and writes nothing into it.
  if (options.out) {
    for (const summary of summaries) {
      for (const { path, text } of experimentOf(summary).files?.(summary) ?? []) writeWhole(path, text);
    }
  }
  const splits = by && splitsOf(summaries, by);
  const reports = summaries.map((summary, index) =>
    splits ? withSplit(reportOf(summary), summary, splits[index]) : reportOf(summary),
  );
  const whole = summaries.map(({ rows, ...summary }, index) => ({ ...summary, by: splits?.[index] }));
  const rows = (csv === undefined ? [] : summaries).map(({ kind, rows: { of, all } }) => ({
    id: `${kind}-${of}`,
    rows: all.map(({ cluster, fields }) => ({ cluster, fields })),
  }));
  const json = { ...(whole.length === 1 ? whole[0] : { reports: whole }), ...more };
  await printReports({ reports, json, gaps: more.gaps, rows }, options);
}
