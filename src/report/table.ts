/** A result as a value, which the terminal, CSV, LaTeX and any page each draw their own way. */
import type { TopLevelSpec } from 'vega-lite';
import { unique } from '../core/lists.ts';
import { plural, signed } from '../core/text.ts';
import type { Estimate } from '../stats/estimate.ts';

/** `nats`, `change` and both points are effects, which may be zero. `share` and `points` are fractions shown in percent. */
export type Unit =
  'text' | 'count' | 'number' | 'nats' | 'change' | 'share' | 'points' | 'percent' | 'percentagePoints';
export type TableCell = string | number | Estimate | undefined;

export type Chart = TopLevelSpec;

export interface Figure {
  caption: string;
  chart: Chart;
  /** It shows the report's first finding, where the report's first figure does not. */
  leads?: boolean;
  /** Rows of what is measured, our figure and the published one. */
  beside?: string[][];
}

export interface Table {
  /** Names its CSV and LaTeX files. */
  id: string;
  title: string;
  /** A terminal shows it without `--all`. */
  main?: boolean;
  /** What it shows, in plain words. */
  says: string;
  columns: [heading: string, unit: Unit][];
  rows: TableCell[][];
  /** A page draws it above the table. */
  figure?: Figure;
}

const isEffect = (unit: Unit): boolean => ['nats', 'change', 'points', 'percentagePoints'].includes(unit);

/** What turns a value into the number that is shown. */
export const scaleOf = (unit: Unit): number => (unit === 'share' || unit === 'points' ? 100 : 1);

export function formatNumber(value: number, unit: Unit): string {
  if (unit === 'count') return Math.round(value).toLocaleString('en');
  const text = signed(scaleOf(unit) * value, unit === 'nats' || unit === 'number' ? 2 : 1);
  return isEffect(unit) ? text : text.replace('+', '');
}

const SUFFIXES: Partial<Record<Unit, string>> = {
  share: '%',
  percent: '%',
  points: ' points',
  percentagePoints: ' points',
  nats: ' nats',
};

const NO_INTERVAL = 'no interval';

function bounds({ low, high, method, clear }: Estimate, unit: Unit, between: string): string {
  if (method === 'none') return NO_INTERVAL;
  function boundText(value: number): string {
    const text = formatNumber(value, unit);
    // A clear effect's interval excludes zero, so a bound that only rounds to zero still shows which side it is on.
    const hasLostItsSign = clear && isEffect(unit) && text.startsWith('0');
    return hasLostItsSign ? `${value < 0 ? '−' : '+'}${text}` : text;
  }
  return `${boundText(low)}${between}${boundText(high)}`;
}

/** For a sentence, as in "−1.38 nats (−1.60 to −1.10)". */
export function estimateInWords(estimate: Estimate, unit: Unit): string {
  return `${amountOf(estimate, unit)} (${bounds(estimate, unit, ' to ')})`;
}

/** As `estimateInWords`, for a report's first figure: it says what the brackets are, and what they rest on. */
export function estimateInFull(estimate: Estimate, unit: Unit, cluster: string): string {
  const interval = estimate.method === 'none' ? NO_INTERVAL : `95% interval ${bounds(estimate, unit, ' to ')}`;
  return `${amountOf(estimate, unit)} (${interval}, from ${plural(estimate.clusters, cluster)})`;
}

export function amountOf({ mean }: Estimate, unit: Unit): string {
  return `${formatNumber(mean, unit)}${SUFFIXES[unit] ?? ''}`;
}

/** Without the rows and columns that hold nothing; and nothing, if that is all of them. */
export function withoutEmptyCells(table: Table): Table[] {
  const holds = (cell: TableCell, column: number): boolean => cell !== undefined && table.columns[column][1] !== 'text';
  const rows = table.rows.filter((row) => row.some(holds));
  const kept = (_: unknown, column: number): boolean => rows.some((row) => row[column] !== undefined);
  return rows.length > 0
    ? [{ ...table, columns: table.columns.filter(kept), rows: rows.map((row) => row.filter(kept)) }]
    : [];
}

export function cellText(cell: TableCell, unit: Unit): string {
  if (typeof cell !== 'object') return typeof cell === 'number' ? formatNumber(cell, unit) : (cell ?? '');
  const doubt = cell.withheld ? '?' : '~';
  const mark = isEffect(unit) && !cell.clear && cell.method !== 'none' ? doubt : '';
  return `${formatNumber(cell.mean, unit)} [${bounds(cell, unit, ', ')}]${mark}`;
}

export function headingOf([heading, unit]: Table['columns'][number]): string {
  return unit === 'share' || unit === 'percent' ? `${heading}, %` : heading;
}

/** What the marks after a table's intervals mean. */
export function legendOf({ columns, rows }: Table): string[] {
  function meaningOf(cell: TableCell, column: number): string[] {
    if (typeof cell !== 'object') return [];
    if (cell.method === 'none') return [`${NO_INTERVAL}: too few positions, seeds, tasks or conversations`];
    if (cell.clear || !isEffect(columns[column][1])) return [];
    return [cell.withheld ? `? no verdict, as ${cell.withheld}` : '~ no clear effect: the interval holds zero'];
  }
  return unique(rows.flatMap((row) => row.flatMap(meaningOf)));
}

export const fileName = (id: string): string => id.replace(/[^\w.-]/g, '_');
