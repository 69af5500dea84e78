/** A result as a value, which the terminal, CSV and any page each draw their own way. */
import { unique } from '../core/lists.ts';
import { capitalized, plural, signed } from '../core/text.ts';
import type { Estimate } from '../stats/estimate.ts';

/** `nats`, `change` and both points are effects, which may be zero. `share` and `points` are fractions shown in percent. */
export type Unit =
  'text' | 'count' | 'number' | 'nats' | 'change' | 'share' | 'points' | 'percent' | 'percentagePoints';
export type TableCell = string | number | Estimate | undefined;

export interface Table {
  /** Names its CSV file. */
  id: string;
  title: string;
  /** A terminal shows it without `--all`. */
  main?: boolean;
  /** What it shows, in plain words. */
  says: string;
  columns: [heading: string, unit: Unit][];
  rows: TableCell[][];
}

const isEffect = (unit: Unit): boolean => ['nats', 'change', 'points', 'percentagePoints'].includes(unit);

export function formatNumber(value: number, unit: Unit): string {
  if (unit === 'count') return value.toLocaleString('en');
  const plain = (size: number, digits: number): string => signed(size, digits).replace('+', '');
  if (unit === 'share' || unit === 'percent') return plain(unit === 'share' ? 100 * value : value, 1);
  if (unit === 'points') return signed(100 * value, 1);
  return isEffect(unit) ? signed(value, unit === 'nats' ? 2 : 1) : plain(value, 2);
}

const SUFFIXES: Partial<Record<Unit, string>> = {
  share: '%',
  percent: '%',
  points: ' points',
  percentagePoints: ' points',
  nats: ' nats',
};

const NO_INTERVAL = 'no interval';
const UNCLEAR = 'no clear effect';
const TOO_FEW = 'too few clusters to tell';

const noVerdict = (reason: string): string => `no verdict, as ${reason}`;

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

/** The names of the entries that lie clearly below zero, clearly above it, and neither. */
export function bySign(
  entries: [name: string, estimate: Estimate | undefined][],
): Record<'below' | 'above' | 'unclear', string[]> {
  const where = (holds: (estimate: Estimate) => boolean): string[] =>
    entries.filter(([, estimate]) => estimate && holds(estimate)).map(([name]) => name);
  return {
    below: where(({ clear, mean }) => clear && mean < 0),
    above: where(({ clear, mean }) => clear && mean > 0),
    unclear: where(({ clear, withheld }) => !clear && !withheld),
  };
}

/** The words for an effect's direction, or "no clear effect" where its interval holds zero. */
export function direction(estimate: Estimate, below: string, above: string): string {
  if (estimate.clear) return estimate.mean < 0 ? below : above;
  if (estimate.withheld) return noVerdict(estimate.withheld);
  return estimate.method === 'none' ? TOO_FEW : UNCLEAR;
}

/** Names the entries that lie clearly below zero, clearly above it, and neither. */
export function describeDirections(
  entries: [name: string, estimate: Estimate | undefined][],
  below: string,
  above: string,
): string {
  const part = (words: string): string[] => {
    const names = entries
      .filter(([, estimate]) => estimate && direction(estimate, below, above) === words)
      .map(([name]) => name);
    return names.length > 0 ? [`${words}: ${names.join(', ')}`] : [];
  };
  const reasons = entries.flatMap(([, estimate]) => estimate?.withheld ?? []).map(noVerdict);
  const text = unique([below, above, UNCLEAR, TOO_FEW, ...reasons])
    .flatMap(part)
    .join('; ');
  return text && `${capitalized(text)}.`;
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
  const marks = rows
    .flatMap((row) => row.map((cell, column) => (typeof cell === 'object' ? cellText(cell, columns[column][1]) : '')))
    .join();
  const reason = rows.flat().find((cell): cell is Estimate => typeof cell === 'object' && 'withheld' in cell)?.withheld;
  return [
    ...(marks.includes('?') ? [`? ${noVerdict(`${reason}`)}`] : []),
    ...(marks.includes('~') ? ['~ no clear effect: the interval holds zero'] : []),
    ...(marks.includes(NO_INTERVAL) ? [`${NO_INTERVAL}: too few positions, seeds or conversations`] : []),
  ];
}

export const fileName = (id: string): string => id.replace(/[^\w.-]/g, '_');
