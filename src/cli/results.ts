/** Printing what run folders hold. */
import type { Command } from 'commander';
import { print, printJson, tell } from './output.ts';

export interface ResultOptions {
  json?: boolean;
  csv?: string;
}

export function withResultOptions(command: Command): Command {
  return command
    .option('--json', 'print one JSON summary in place of the tables')
    .option('--csv <dir>', 'also write each table as a CSV file');
}

export async function printResults(folders: string[], { json, csv }: ResultOptions): Promise<void> {
  const { provenance, tablesOf } = await import('../report/tables.ts');
  const { tableText, wrapped } = await import('../report/terminal.ts');
  const summaries = (await import('../experiments/summary.ts')).summarize(folders);
  const width = Math.max(60, Math.min(process.stdout.columns || 100, 120));
  if (json) printJson(summaries.length === 1 ? summaries[0] : { reports: summaries });
  else {
    const sections = summaries.flatMap((summary) => [
      provenance(summary)
        .map((line) => wrapped(line, width))
        .join('\n'),
      ...tablesOf(summary).map((table) => tableText(table, width)),
    ]);
    print(sections.join('\n\n'));
  }
  if (csv === undefined) return;
  const tables = summaries.flatMap((summary, index) =>
    tablesOf(summary).map((table) => (summaries.length > 1 ? { ...table, id: `${index + 1}-${table.id}` } : table)),
  );
  (await import('../report/csv.ts')).writeCsvs(csv, tables);
  tell(`Wrote ${tables.length} CSV files to ${csv}`);
}
