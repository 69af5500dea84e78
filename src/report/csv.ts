import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { printable } from '../core/text.ts';
import type { Estimate } from '../stats/estimate.ts';
import { writeOutputFile } from '../store/outputs.ts';
import { fileName, type Table } from './table.ts';

const PARTS = ['mean', 'low', 'high', 'n', 'clusters', 'clear'] as const;

function partOf(estimate: Estimate | undefined, part: (typeof PARTS)[number]): number | boolean | undefined {
  return estimate?.method === 'none' && (part === 'low' || part === 'high') ? undefined : estimate?.[part];
}

/** Numbers are unrounded, and shares are fractions. Text that a spreadsheet would run as a formula is defused. */
export function tableCsv({ columns, rows }: Table): string {
  const estimated = columns.map((_, column) => rows.some((row) => typeof row[column] === 'object'));
  const headings = columns.flatMap(([heading], column) =>
    estimated[column] ? PARTS.map((part) => `${heading} ${part}`) : [heading],
  );
  const body = rows.map((row) =>
    columns.flatMap((_, column): unknown[] =>
      estimated[column] ? PARTS.map((part) => partOf(row[column] as Estimate | undefined, part)) : [row[column]],
    ),
  );
  return csvText([headings, ...body]);
}

function csvText(lines: unknown[][]): string {
  // The library's own `escape_formulas` would turn every negative number into text too.
  const defused = (text: string): string => printable(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  const number = (value: number): string => (Number.isNaN(value) ? '' : `${value}`);
  return stringify(lines, { bom: true, cast: { string: defused, boolean: String, number } });
}

/** The first line has the headings. */
export function writeLines(folder: string, id: string, lines: unknown[][]): void {
  writeOutputFile(join(folder, `${fileName(id)}.csv`), 'table', csvText(lines));
}

export function writeCsvs(folder: string, tables: Table[]): void {
  for (const table of tables) writeOutputFile(join(folder, `${fileName(table.id)}.csv`), 'table', tableCsv(table));
}
