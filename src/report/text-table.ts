import stringWidth from 'string-width';
import { printable } from '../core/text.ts';

/** Columns padded to line up. The first `labels` columns stand left, and the others right. */
export function textTable(rows: string[][], labels: number): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0].map((_, column) =>
    cells.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? '')), 0),
  );
  const pad = (text: string, column: number): string => {
    const spaces = ' '.repeat(widths[column] - stringWidth(text));
    return column < labels ? text + spaces : spaces + text;
  };
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
