/** A run as one flat row for each item, episode or trial. Every analysis, the tidy CSV file, `--by` and `compare` read these. */
import { groupBy, mean, unique } from '../core/lists.ts';

export type Field = string | number | boolean | undefined;
export type Fields = Record<string, Field>;

export interface Row {
  cluster: string;
  /** A measure that the row lacks is undefined or NaN. */
  fields: Fields;
  /** How far its model's log-probabilities may be off, in nats. */
  scoreError?: number;
  /** The share of its replies that a guess would get right. */
  chance?: number;
  /** Its measures are means over this many playouts. */
  playouts?: number;
}

/** It has the fields of `a`, so pairs are grouped as rows are. */
export interface RowPair extends Row {
  a: Row;
  b: Row;
}

export function isAbsent(field: Field): boolean {
  return field === undefined || Number.isNaN(field);
}

export function fieldNames(rows: Row[]): string[] {
  const names = new Set<string>();
  for (const { fields } of rows) for (const name in fields) if (!isAbsent(fields[name])) names.add(name);
  return unique([...Object.keys(rows[0]?.fields ?? {}), ...names]).filter((name) => names.has(name));
}

export function valuesOf(rows: Row[], name: string): Field[] {
  return unique(rows.map(({ fields }) => fields[name]));
}

/** Those of the fields whose value is not the same in every row. */
export function varying(rows: Row[], names: string[]): string[] {
  return names.filter((name) => valuesOf(rows, name).length > 1);
}

export function where<Own extends Row>(rows: Own[], values: Fields): Own[] {
  const wanted = Object.entries(values);
  return rows.filter(({ fields }) => wanted.every(([name, value]) => fields[name] === value));
}

export function having<Own extends Row>(rows: Own[], name: string): Own[] {
  return rows.filter(({ fields }) => !isAbsent(fields[name]));
}

const keyIn = ({ fields }: Row, names: string[]): string => JSON.stringify(names.map((name) => fields[name]));

/** The rows that agree on the fields, with their values of those. Groups stand in the order of their first rows. */
export function groupsOf<Own extends Row>(rows: Own[], names: string[]): { values: Fields; rows: Own[] }[] {
  return [...groupBy(rows, (row) => keyIn(row, names)).values()].map((members) => ({
    values: Object.fromEntries(names.map((name) => [name, members[0].fields[name]])),
    rows: members,
  }));
}

/** Each group's result under its values, as in "illegal, sokoban". */
export function byGroup<Own extends Row, T>(rows: Own[], names: string[], of: (rows: Own[]) => T): Record<string, T> {
  return Object.fromEntries(
    groupsOf(rows, names).map((each) => [Object.values(each.values).join(', '), of(each.rows)]),
  );
}

export function pairOf(a: Row, b: Row): RowPair {
  return { cluster: a.cluster, fields: a.fields, a, b };
}

/** Each row of `these` with the one of `those` that agrees with it on the fields. One with no partner is left out. */
export function pairRows(these: Row[], those: Row[], names: string[]): RowPair[] {
  const partners = new Map(those.map((row) => [keyIn(row, names), row]));
  return these.flatMap((row) => {
    const partner = partners.get(keyIn(row, names));
    return partner ? [pairOf(row, partner)] : [];
  });
}

/** The rows whose values of the fields every one of the `sides` has too. */
export function sharedBy<Own extends Row>(rows: Own[], sides: Row[][], names: string[]): Own[] {
  const known = sides.map((side) => new Set(side.map((row) => keyIn(row, names))));
  return rows.filter((row) => known.every((keys) => keys.has(keyIn(row, names))));
}

/** One row for each cluster, with the mean of each numeric field, so that every cluster weighs the same. */
export function clusterMeans(rows: Row[]): Row[] {
  return [...groupBy(rows, ({ cluster }) => cluster).values()].map((members) => {
    const numeric = fieldNames(members).filter((name) =>
      members.some(({ fields }) => typeof fields[name] === 'number'),
    );
    const means = numeric.map((name) => [name, mean(having(members, name).map(({ fields }) => Number(fields[name])))]);
    return { ...members[0], fields: Object.fromEntries(means) };
  });
}
