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

/** Numbers are unrounded, and shares are fractions. */
export function tableLines({ columns, rows }: Table): unknown[][] {
  const estimated = columns.map((_, column) => rows.some((row) => typeof row[column] === 'object'));
  const headings = columns.flatMap(([heading], column) =>
    estimated[column] ? PARTS.map((part) => `${heading} ${part}`) : [heading],
  );
  const body = rows.map((row) =>
    columns.flatMap((_, column): unknown[] =>
      estimated[column] ? PARTS.map((part) => partOf(row[column] as Estimate | undefined, part)) : [row[column]],
    ),
  );
  return [headings, ...body];
}

/** The first line has the headings. Text that a spreadsheet would run as a formula is defused. */
export function writeCsv(folder: string, id: string, lines: unknown[][]): void {
  // The library's own `escape_formulas` would turn every negative number into text too.
  const defused = (text: string): string => printable(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  const number = (value: number): string => (Number.isNaN(value) ? '' : `${value}`);
  const text = stringify(lines, { bom: true, cast: { string: defused, boolean: String, number } });
  writeOutputFile(join(folder, `${fileName(id)}.csv`), 'table', text);
}
