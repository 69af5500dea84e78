/** A run as one flat row for each item, episode or trial. The tidy CSV file, `--by` and `compare` all read these. */
import { sum } from '../core/lists.ts';
import { mostlyUnreadable } from '../core/measures.ts';
import type { Unit } from '../report/table.ts';
import {
  COUNT,
  EFFECT,
  type Estimate,
  meanOver,
  RATE,
  RATE_DIFFERENCE,
  type Scale,
  SIGNED,
} from '../stats/estimate.ts';
import { luckOfOnePlayout } from '../stats/skew.ts';

export type Field = string | number | boolean | undefined;

export interface Row {
  cluster: string;
  /** A measure that the row lacks is undefined or NaN. */
  fields: Record<string, Field>;
  /** How far its model's log-probabilities may be off, in nats. */
  scoreError?: number;
  /** Its measures are means over this many playouts. */
  playouts?: number;
}

interface ScaleAndUnit {
  scale: Scale;
  unit: Unit;
}

/** How each kind of measure is estimated and shown, alone and as a difference. Routing's are in percent. */
const kinds = {
  nats: { value: { scale: EFFECT, unit: 'nats' }, difference: { scale: EFFECT, unit: 'nats' }, times: 1 },
  rate: { value: { scale: RATE, unit: 'share' }, difference: { scale: RATE_DIFFERENCE, unit: 'points' }, times: 1 },
  count: { value: { scale: COUNT, unit: 'number' }, difference: { scale: EFFECT, unit: 'change' }, times: 1 },
  signed: { value: { scale: SIGNED, unit: 'number' }, difference: { scale: EFFECT, unit: 'change' }, times: 1 },
  percent: {
    value: { scale: { least: 0, most: 100 }, unit: 'percent' },
    difference: { scale: { least: -100, most: 100, noEffect: 0 }, unit: 'percentagePoints' },
    times: 100,
  },
  gap: {
    value: { scale: { least: -100, most: 100, noEffect: 0 }, unit: 'percentagePoints' },
    difference: { scale: { least: -200, most: 200, noEffect: 0 }, unit: 'percentagePoints' },
    times: 100,
  },
} satisfies Record<string, { value: ScaleAndUnit; difference: ScaleAndUnit; times: number }>;

export interface Measure {
  /** Its field in a row, and its key in JSON. */
  name: string;
  heading: string;
  kind: keyof typeof kinds;
  /** It is one of the few that a split's table and a comparison's sentences lead with. */
  main?: boolean;
  /** A comparison's `difference` leaves it out, since that has the same keys as the summary's pooled figures. */
  omitFromDifference?: boolean;
  /** It is worked out from log-probabilities, as all in nats are, and so is no more exact than they. */
  scored?: boolean;
  /** It is read from replies. These fields say what share of those were unreadable. */
  replies?: string[];
}

export interface Rows {
  /** What a row is of, in the plural. */
  of: string;
  all: Row[];
  /** Those that may be pooled over models, where not all may. */
  poolable: Row[];
  measures: Measure[];
  /** The fields that say which item or seed a row is. Two runs are paired on them. */
  identity: string[];
  /** The fields that options set, such as the model. `compare` lets two runs differ in one, if each has a single value of it. */
  setByOptions: string[];
  /** Rows that differ in these are never pooled. The first row's stratum is a comparison's headline. */
  strata: string[];
  /** What else says what an item is, so that a difference in it is named. */
  contents?: string[];
  /** What a reader must know of them. */
  warnings: string[];
}

export const unitOf = ({ kind }: Measure): Unit => kinds[kind].value.unit;
export const differenceUnitOf = ({ kind }: Measure): Unit => kinds[kind].difference.unit;

function valueIn({ fields }: Row, { name, kind }: Measure): number {
  return kinds[kind].times * Number(fields[name]);
}

export type Estimates = Record<string, Estimate | undefined>;

export const MOSTLY_UNREADABLE = 'most replies are unreadable';

/** A row stands for one reply, unless it counts its `attempts`. */
export function repliesIn(rows: Row[], field = 'unreadable'): { attempts: number; unreadable: number } {
  const attemptsOf = ({ fields }: Row): number => Number(fields.attempts ?? 1);
  const unreadable = sum(rows.map((row) => attemptsOf(row) * (Number(row.fields[field]) || 0)));
  return { attempts: sum(rows.map(attemptsOf)), unreadable: Math.round(unreadable) };
}

/** `sides` are the rows that it rests on: one list, or two for a difference. */
function judged(estimate: Estimate | undefined, { replies = [] }: Measure, sides: Row[][]): Estimate | undefined {
  const isUnreadable = sides.some((rows) => replies.some((field) => mostlyUnreadable(repliesIn(rows, field))));
  return estimate && isUnreadable ? { ...estimate, clear: false, withheld: MOSTLY_UNREADABLE } : estimate;
}

export function scoreErrorOf(rows: Row[]): number {
  return rows.reduce((most, { scoreError = 0 }) => Math.max(most, scoreError), 0);
}

/** A probability is off by less than its logarithm is. */
function errorIn(rows: Row[], { kind, scored }: Measure): number {
  return kind === 'nats' || scored ? kinds[kind].times * scoreErrorOf(rows) : 0;
}

export function estimatesOf(all: Row[], measures: Measure[]): Estimates {
  function estimate(measure: Measure): Estimate | undefined {
    const rows = all.filter((row) => !Number.isNaN(valueIn(row, measure)));
    const { scale } = kinds[measure.kind].value;
    const found = meanOver(rows, (row) => valueIn(row, measure), scale, { leastReach: errorIn(rows, measure) });
    return judged(found, measure, [rows]);
  }
  return Object.fromEntries(measures.map((measure) => [measure.name, estimate(measure)]));
}

export interface RowPair {
  cluster: string;
  a: Row;
  b: Row;
}

/** Each measure of `b` less that of `a`, on the pairs that have it on both sides. A `rough` one makes no allowances. */
export function differencesOf(all: RowPair[], measures: Measure[], rough = false): Estimates {
  function estimate(measure: Measure): Estimate | undefined {
    const pairs = all.filter(({ a, b }) => !Number.isNaN(valueIn(a, measure) + valueIn(b, measure)));
    const change = ({ a, b }: RowPair): number => valueIn(b, measure) - valueIn(a, measure);
    const { scale } = kinds[measure.kind].difference;
    if (rough) return meanOver(pairs, change, scale, { rough });
    const sides = [pairs.map(({ a }) => a), pairs.map(({ b }) => b)];
    const leastReach = Math.max(errorIn(sides.flat(), measure), luckIn(pairs, measure));
    return judged(meanOver(pairs, change, scale, { leastReach }), measure, sides);
  }
  return Object.fromEntries(measures.map((measure) => [measure.name, estimate(measure)]));
}

function luckIn(pairs: RowPair[], measure: Measure): number {
  const playouts = pairs[0]?.a.playouts;
  if (!playouts) return 0;
  const starts = pairs.map(({ cluster, a, b }) => ({
    cluster,
    single: valueIn(b, measure),
    average: valueIn(a, measure),
  }));
  return luckOfOnePlayout(starts, playouts, measure.kind === 'rate');
}

/** One side's own means, on the same pairs as each difference. */
export function sideOf(pairs: RowPair[], side: 'a' | 'b', measures: Measure[]): Estimates {
  const estimates = measures.map((measure) => {
    const whole = pairs.filter(({ a, b }) => !Number.isNaN(valueIn(a, measure) + valueIn(b, measure)));
    return estimatesOf(
      whole.map((pair) => pair[side]),
      [measure],
    );
  });
  return Object.assign({}, ...estimates);
}

export function fieldNames(rows: Row[]): string[] {
  const names = new Set<string>();
  for (const { fields } of rows) for (const name in fields) if (!isAbsent(fields[name])) names.add(name);
  const order = Object.keys(rows[0]?.fields ?? {});
  return [...order.filter((name) => names.has(name)), ...[...names].filter((name) => !order.includes(name))];
}

export function isAbsent(field: Field): boolean {
  return field === undefined || Number.isNaN(field);
}

/** Those of the fields whose value is not the same in every row. */
export function varying(rows: Row[], names: string[]): string[] {
  return names.filter((name) => rows.some(({ fields }) => fields[name] !== rows[0].fields[name]));
}
