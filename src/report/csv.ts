import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { writeWhole } from '../core/files.ts';
import { printable } from '../core/text.ts';
import type { Estimate } from '../stats/estimate.ts';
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
  // The library's own `escape_formulas` would turn every negative number into text too.
  const defused = (text: string): string => printable(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  return stringify([headings, ...body], { bom: true, cast: { string: defused, boolean: String } });
}

export function writeCsvs(folder: string, tables: Table[]): void {
  for (const table of tables) writeWhole(join(folder, `${fileName(table.id)}.csv`), tableCsv(table));
}
