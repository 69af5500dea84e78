/** `--by`: a run's measures for each value of some fields. */

import { InputError } from '../core/errors.ts';
import { compareSequences, groupBy, unique } from '../core/lists.ts';
import { listInWords, signed } from '../core/text.ts';
import { shortNames } from '../report/names.ts';
import { estimateInWords, type Table } from '../report/table.ts';
import {
  type Estimates,
  estimatesOf,
  type Field,
  fieldNames,
  isAbsent,
  type Row,
  type Rows,
  unitOf,
  varying,
} from './rows.ts';

/** A field with more fractional values than this is cut into quarters. */
const MOST_FRACTIONS = 12;
const MOST_GROUPS = 2000;

export interface Split {
  /** Those asked for, after those that are never pooled. */
  fields: string[];
  groups: { values: Record<string, Field | null>; rows: number; measures: Estimates }[];
}

/** What a row is grouped under, and where that group stands. */
interface GroupPlace {
  value: Field;
  order: number;
}

function placer(rows: Row[], name: string): (row: Row) => GroupPlace {
  const values = rows.map(({ fields }) => fields[name]).filter((value) => !isAbsent(value));
  const numbers = values.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  const isContinuous =
    numbers.length === values.length && unique(numbers).length > MOST_FRACTIONS && !numbers.every(Number.isInteger);
  const bounds = [0, 1, 2, 3, 4].map((quarter) => numbers[Math.round((quarter * (numbers.length - 1)) / 4)]);
  const shown = (bound: number): string =>
    Math.abs(bound) < 0.01 && bound !== 0 ? bound.toExponential(1) : signed(bound).replace('+', '');
  const firstSeen = new Map(unique(values).map((value, index) => [value, index]));
  return ({ fields }) => {
    const value = fields[name];
    if (isAbsent(value)) return { value: undefined, order: Number.MAX_VALUE };
    if (!isContinuous)
      return { value, order: typeof value === 'string' ? (firstSeen.get(value) as number) : Number(value) };
    const quarter = bounds.slice(1).findIndex((bound) => Number(value) <= bound);
    return { value: `${shown(bounds[quarter])} to ${shown(bounds[quarter + 1])}`, order: quarter };
  };
}

/** `inPrefix`, `in-prefix` and `in_prefix` are one name. */
function fieldNamed(asked: string, names: string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  return names.find((name) => name === asked) ?? names.find((name) => plain(name) === plain(asked));
}

/** Undefined where the rows lack one of the fields. */
export function splitBy(rows: Rows, asked: string[]): Split | undefined {
  const names = fieldNames(rows.all);
  const own = asked.map((name) => fieldNamed(name, names)).filter((name) => name !== undefined);
  if (own.length < asked.length) return undefined;
  const used = [...own, ...rows.strata].includes('model') ? rows.all : rows.poolable;
  const apart = varying(used, rows.strata).filter((name) => !own.includes(name));
  const fields = unique([...apart, ...own]);
  const placers = fields.map((name) => placer(used, name));
  const placed = used.map((row) => ({ row, places: placers.map((place) => place(row)) }));
  const groups = [...groupBy(placed, ({ places }) => JSON.stringify(places)).values()];
  if (groups.length > MOST_GROUPS)
    throw new InputError(
      `--by ${asked} makes ${groups.length} groups, over the limit of ${MOST_GROUPS}. --csv writes every row.`,
    );
  const orderOf = ([first]: typeof placed): number[] => first.places.map(({ order }) => order);
  groups.sort((a, b) => compareSequences(orderOf(a), orderOf(b)));
  return {
    fields,
    groups: groups.map((members) => ({
      values: Object.fromEntries(fields.map((name, index) => [name, members[0].places[index].value ?? null])),
      rows: members.length,
      measures: estimatesOf(
        members.map(({ row }) => row),
        rows.measures,
      ),
    })),
  };
}

export function splitTables({ fields, groups }: Split, rows: Rows, kind: string): Table[] {
  const short = shortNames(unique(rows.all.map((row) => `${row.fields.model}`)));
  const hasOthers = rows.measures.some((measure) => !measure.main);
  return (hasOthers ? [true, false] : [true]).map((main): Table => {
    const measures = rows.measures.filter((measure) => Boolean(measure.main) === main);
    return {
      id: `${kind}-by-${fields.join('-')}${main ? '' : '-more'}`,
      main,
      title: `By ${listInWords(fields)}${main ? '' : ': the other measures'}`,
      says: `Each group of ${rows.of} on its own. The groups are not paired, and may differ in other ways too.`,
      columns: [
        ...fields.map((name): [string, 'text'] => [name, 'text']),
        [rows.of, 'count'],
        ...measures.map((measure): Table['columns'][number] => [measure.heading, unitOf(measure)]),
      ],
      rows: groups.map((group) => [
        ...fields.map((name) => short(`${group.values[name] ?? '(none)'}`)),
        group.rows,
        ...measures.map(({ name }) => group.measures[name]),
      ]),
    };
  });
}

/** The lowest and the highest group on the first measure. They are not paired, so it gives no verdict. */
export function splitSentence({ fields, groups }: Split, { measures: [measure] }: Rows): string[] {
  const measured = groups.flatMap(({ values, measures }) => {
    const estimate = measures[measure.name];
    return estimate
      ? [{ estimate, label: fields.map((name) => `${name} ${values[name] ?? '(none)'}`).join(', ') }]
      : [];
  });
  if (measured.length < 2) return [];
  measured.sort((a, b) => a.estimate.mean - b.estimate.mean);
  const [lowest, highest] = [measured[0], measured[measured.length - 1]].map(
    ({ estimate, label }) => `${estimateInWords(estimate, unitOf(measure))} for ${label}`,
  );
  return [`Over the ${measured.length} groups, ${measure.heading} runs from ${lowest} to ${highest}.`];
}
