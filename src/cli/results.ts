/** Printing what run folders hold. */
import type { Command } from 'commander';
import { print, printJson, tableWidth, tell } from './output.ts';

export interface ResultOptions {
  json?: boolean;
  csv?: string;
  html?: string;
}

export function withResultOptions(command: Command): Command {
  return command
    .option('--json', 'print one JSON summary in place of the tables')
    .option('--csv <dir>', 'also write each table as a CSV file')
    .option('--html <file>', 'also write one page with figures, and the figures as SVG beside it');
}

/** `more` joins the JSON summary. Its `gaps` say what was not done, and head the page too. */
export async function printResults(
  folders: string[],
  { json, csv, html }: ResultOptions,
  more: { gaps?: string[]; [field: string]: unknown } = {},
): Promise<void> {
  const { reportOf } = await import('../report/tables.ts');
  const { tableText, wrapped } = await import('../report/terminal.ts');
  const summaries = (await import('../experiments/summary.ts')).summarize(folders);
  const reports = summaries.map(reportOf);
  const width = tableWidth();
  const paragraph = (lines: string[]): string => lines.map((line) => wrapped(line, width)).join('\n');
  if (json) printJson({ ...(summaries.length === 1 ? summaries[0] : { reports: summaries }), ...more });
  else {
    const sections = reports.flatMap(({ opening, tables, closing }) => [
      paragraph(opening),
      ...tables.map((table) => tableText(table, width)),
      paragraph(closing),
    ]);
    print(sections.filter(Boolean).join('\n\n'));
  }
  if (html !== undefined)
    tell(
      `Wrote ${html}, and its figures to ${await (await import('../report/page/page.ts')).writePage(html, summaries, more.gaps ?? [])}`,
    );
  if (csv === undefined) return;
  const tables = reports.flatMap((report, index) =>
    report.tables.map((table) => (reports.length > 1 ? { ...table, id: `${index + 1}-${table.id}` } : table)),
  );
  (await import('../report/csv.ts')).writeCsvs(csv, tables);
  tell(`Wrote ${tables.length} CSV files to ${csv}`);
}
