/** Tables as text. */
import stringWidth from 'string-width';
import { range } from '../core/lists.ts';
import { FEW_CLUSTERS, isClear } from '../stats/bootstrap.ts';
import { formatNumber, isEffect, type Table, type TableCell, type Unit } from './table.ts';
import { textTable } from './text-table.ts';

function cellText(cell: TableCell, unit: Unit): string {
  if (typeof cell !== 'object') return typeof cell === 'number' ? formatNumber(cell, unit) : (cell ?? '');
  const [mean, low, high] = [cell.mean, cell.low, cell.high].map((value) => formatNumber(value, unit));
  return `${mean} [${low}, ${high}]${isEffect(unit) && !isClear(cell) ? '~' : ''}${cell.warning ? '!' : ''}`;
}

export function wrapped(text: string, width: number): string {
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'gu')) ?? []).join('\n');
}

/** In a column of estimates, the means line up on the right, and the heading and the intervals on the left. */
function aligned(heading: string, texts: string[]): string[] {
  const parts = texts.map((text) => text.split(/ (?=\[)/));
  const width = Math.max(...parts.map(([, interval = '']) => interval.length));
  if (width === 0) return [heading, ...texts];
  const means = Math.max(...parts.map(([mean]) => mean.length));
  const lines = [heading, ...parts.map(([mean, interval = '']) => `${mean.padStart(means)} ${interval}`)];
  return lines.map((line) => line.padEnd(Math.max(heading.length, means + 1 + width)));
}

/** A table too wide for the terminal goes on below, with its labels repeated. */
export function tableText({ title, says, columns, rows }: Table, width: number): string {
  const labels = columns.findIndex(([, unit]) => unit !== 'text');
  const texts = columns.map(([heading, unit], column) => {
    const cells = rows.map((row) => cellText(row[column], unit));
    const named = unit === 'share' || unit === 'percent' ? `${heading}, %` : heading;
    return unit === 'text' ? [named, ...cells] : aligned(named, cells);
  });
  const needs = (chosen: number[]): number =>
    chosen.reduce((total, column) => total + 2 + Math.max(...texts[column].map((text) => stringWidth(text))), -2);
  const parts: number[][] = [];
  for (const column of range(columns.length).slice(labels)) {
    const last = parts.at(-1);
    if (last && needs([...last, column]) <= width) last.push(column);
    else parts.push([...range(labels), column]);
  }
  const bodies = parts.map((chosen) =>
    textTable(
      range(rows.length + 1).map((row) => chosen.map((column) => texts[column][row])),
      labels,
    ),
  );
  const marked = (mark: RegExp): boolean =>
    texts.slice(labels).some((column) => column.some((text) => mark.test(text)));
  return [
    `== ${title}`,
    wrapped(says, width),
    '',
    bodies.join('\n\n'),
    ...(marked(/\]~/) ? ['~ no clear effect: the interval holds zero, or rests on one cluster'] : []),
    ...(marked(/\]~?!/)
      ? [`! warning: fewer than ${FEW_CLUSTERS} clusters, so the interval is too narrow to trust`]
      : []),
  ].join('\n');
}
