/** Results as labelled lines of named cells. A table, a chart and a sentence are each drawn from some of their columns. */
import type { Estimate } from '../stats/estimate.ts';
import { amountOf, type Table, type TableCell, type Unit } from './table.ts';

export interface Column<Name extends string = string> {
  /** The cell of a line that it shows. */
  name: Name;
  heading: string;
  unit: Unit;
  /** It shows this of an estimate, and not the whole. */
  part?: 'mean' | 'n' | 'clusters';
}

/** With several label columns, a line has a label for each. */
export type Line<Name extends string = string> = [label: string | string[], cells: Partial<Record<Name, TableCell>>];

export function column<Name extends string>(name: Name, heading: string, unit: Unit): Column<Name> {
  return { name, heading, unit };
}

export function headed<Own extends Column>(own: Own, heading: string): Own {
  return { ...own, heading };
}

/** How many values, or how many clusters, an estimate rests on. */
export function sizeOf<Name extends string>(
  { name }: Column<Name>,
  heading: string,
  part: 'n' | 'clusters' = 'n',
): Column<Name> {
  return { name, heading, unit: 'count', part };
}

/** A line for each result, labelled by one of its own fields. */
export function linesBy<Result>(results: Result[] | undefined, label: keyof Result): [string, Result][] {
  return (results ?? []).map((result) => [`${result[label]}`, result]);
}

/** "HEADING from A to B", for each of the columns that both sides have. */
export function changesInWords<Name extends string>(
  columns: Column<Name>[],
  before: Partial<Record<NoInfer<Name>, Estimate>>,
  after: Partial<Record<NoInfer<Name>, Estimate>>,
): string[] {
  return columns.flatMap(({ name, heading, unit }) => {
    const [first, last] = [before[name], after[name]];
    return first && last ? [`${heading} from ${amountOf(first, unit)} to ${amountOf(last, unit)}`] : [];
  });
}

export type Grid = Pick<Table, 'columns' | 'rows'>;

export function grid<Name extends string>(
  labels: string | string[],
  lines: Line<NoInfer<Name>>[],
  columns: Column<Name>[],
): Grid {
  const shown = (cell: TableCell, { part }: Column): TableCell =>
    part && typeof cell === 'object' ? cell[part] : cell;
  const all = [...[labels].flat().map((heading) => column('', heading, 'text')), ...columns];
  return {
    columns: all.map(({ heading, unit }) => [heading, unit]),
    rows: lines.map(([label, cells]) => [label, columns.map((each) => shown(cells[each.name], each))].flat()),
  };
}

/** The same turned over: a column for each line, and a row for each cell that any of them has. */
export function crossGrid(
  label: string,
  lines: [heading: string, cells: Record<string, TableCell>][],
  unit: Unit,
): Grid {
  const names = new Set(lines.flatMap(([, cells]) => Object.keys(cells)));
  return {
    columns: [[label, 'text'], ...lines.map(([heading]): [string, Unit] => [heading, unit])],
    rows: [...names].map((name) => [name, ...lines.map(([, cells]) => cells[name])]),
  };
}

/** One estimate, as a chart or a sentence takes it. */
export interface Entry {
  label: string;
  series: string;
  unit: Unit;
  estimate?: Estimate;
  /** Single values, such as each seed's, which a chart draws as ticks. */
  values?: number[];
  /** A published figure in the same unit. */
  published?: number;
}

export type Measured = Entry & { estimate: Estimate };

export const isMeasured = (entry: Entry): entry is Measured => entry.estimate !== undefined;

/** Each column is a series. */
export function entriesOf<Name extends string>(lines: Line<NoInfer<Name>>[], ...columns: Column<Name>[]): Entry[] {
  return lines.flatMap(([label, cells]) =>
    columns.map(({ name, heading, unit }) => ({
      label: `${label}`,
      series: heading,
      unit,
      estimate: cells[name] as Estimate,
    })),
  );
}

/** Tables under one prefix of their ids. `suffix` says in each title which part of a report it is of. */
export function section(prefix: string, suffix: string, tables: Table[]): Table[] {
  return tables.map((table) => ({ ...table, id: `${prefix}-${table.id}`, title: table.title + suffix }));
}
