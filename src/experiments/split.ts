/** `--by`: a run's measures for each value of some fields. */

import { InputError } from '../core/errors.ts';
import { compareSequences, present, unique } from '../core/lists.ts';
import { listInWords, signed } from '../core/text.ts';
import { column, grid, type Line } from '../report/lines.ts';
import { shortNames } from '../report/names.ts';
import { estimateInWords, type Table } from '../report/table.ts';
import type { Rows } from './experiment.ts';
import { type Estimates, estimatesOf } from './measures.ts';
import { type Field, fieldNames, groupsOf, having, isAbsent, type Row, valuesOf, varying } from './rows.ts';

/** A field with more fractional values than this is cut into quarters. */
const MOST_FRACTIONS = 12;
const MOST_GROUPS = 2000;

export interface Split {
  /** Those asked for, after those that are never pooled. */
  fields: string[];
  groups: { values: Record<string, Field | null>; rows: number; measures: Estimates }[];
}

/** Gives what a value of the field is grouped under, and where that group stands. */
function placer(rows: Row[], name: string): (value: Field) => { group: Field; order: number } {
  const values = having(rows, name).map(({ fields }) => fields[name]);
  const numbers = values.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  const isContinuous =
    numbers.length === values.length && unique(numbers).length > MOST_FRACTIONS && !numbers.every(Number.isInteger);
  const bounds = [0, 1, 2, 3, 4].map((quarter) => numbers[Math.round((quarter * (numbers.length - 1)) / 4)]);
  const shown = (bound: number): string =>
    Math.abs(bound) < 0.01 && bound !== 0 ? bound.toExponential(1) : signed(bound).replace('+', '');
  const firstSeen = new Map(unique(values).map((value, index) => [value, index]));
  return (value) => {
    if (isAbsent(value)) return { group: undefined, order: Number.MAX_VALUE };
    if (!isContinuous) return { group: value, order: Number(typeof value === 'string' ? firstSeen.get(value) : value) };
    const quarter = bounds.slice(1).findIndex((bound) => Number(value) <= bound);
    return { group: `${shown(bounds[quarter])} to ${shown(bounds[quarter + 1])}`, order: quarter };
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
  const own = present(asked.map((name) => fieldNamed(name, names)));
  if (own.length < asked.length) return undefined;
  const used = [...own, ...rows.strata].includes('model') ? rows.all : rows.poolable;
  const fields = unique([...varying(used, rows.strata).filter((name) => !own.includes(name)), ...own]);
  const placers = fields.map((name) => placer(used, name));
  const placed = used.map((row) => {
    const places = fields.map((name, index) => placers[index](row.fields[name]));
    const groups = Object.fromEntries(fields.map((name, index) => [name, places[index].group]));
    return { cluster: row.cluster, fields: groups, order: places.map(({ order }) => order), row };
  });
  const groups = groupsOf(placed, fields).sort((a, b) => compareSequences(a.rows[0].order, b.rows[0].order));
  if (groups.length > MOST_GROUPS)
    throw new InputError(
      `--by ${asked} makes ${groups.length} groups, over the limit of ${MOST_GROUPS}. --csv writes every row.`,
    );
  return {
    fields,
    groups: groups.map((group) => {
      const members = group.rows.map(({ row }) => row);
      const values = Object.fromEntries(fields.map((name) => [name, group.values[name] ?? null]));
      return { values, rows: members.length, measures: estimatesOf(members, rows.measures) };
    }),
  };
}

export function splitTables({ fields, groups }: Split, { all, of, measures }: Rows, kind: string): Table[] {
  const short = shortNames(valuesOf(all, 'model').map(String));
  const lines = groups.map(({ values, rows, measures: cells }): Line => {
    return [fields.map((name) => short(`${values[name] ?? '(none)'}`)), { ...cells, rows }];
  });
  return [true, false].map((main) => ({
    id: `${kind}-by-${fields.join('-')}${main ? '' : '-more'}`,
    main,
    title: `By ${listInWords(fields)}${main ? '' : ': the other measures'}`,
    says: `Each group of ${of} on its own. The groups are not paired, and may differ in other ways too.`,
    ...grid(fields, lines, [column('rows', of, 'count'), ...measures.filter((each) => Boolean(each.main) === main)]),
  }));
}

/** The lowest and the highest group on the first measure. They are not paired, so it gives no verdict. */
export function splitSentence({ fields, groups }: Split, { measures: [measure] }: Rows): string[] {
  const measured = groups.flatMap(({ values, measures }) => {
    const estimate = measures[measure.name];
    const label = fields.map((name) => `${name} ${values[name] ?? '(none)'}`).join(', ');
    return estimate ? [{ mean: estimate.mean, text: `${estimateInWords(estimate, measure.unit)} for ${label}` }] : [];
  });
  if (measured.length < 2) return [];
  measured.sort((a, b) => a.mean - b.mean);
  const [lowest, highest] = [measured[0].text, measured.at(-1)?.text];
  return [`Over the ${measured.length} groups, ${measure.heading} runs from ${lowest} to ${highest}.`];
}
