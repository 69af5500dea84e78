/** A measure is declared once. Its estimates, its paired differences and its column in a table all follow from that. */
import { sum } from '../core/lists.ts';
import { mostlyUnreadable } from '../core/measures.ts';
import type { Column } from '../report/lines.ts';
import { COUNT, EFFECT, type Estimate, meanOver, RATE, RATE_DIFFERENCE, type Scale } from '../stats/estimate.ts';
import { luckOfOnePlayout } from '../stats/skew.ts';
import { having, isAbsent, type Row, type RowPair } from './rows.ts';

/** What a measure in each unit can be, and the unit of its differences. The last two are routing's. */
const UNITS = {
  nats: { scale: EFFECT, change: 'nats' },
  number: { scale: COUNT, change: 'change' },
  change: { scale: EFFECT, change: 'change' },
  share: { scale: RATE, change: 'points' },
  points: { scale: RATE_DIFFERENCE, change: 'points' },
  percent: { scale: { least: 0, most: 100, resamples: 5000 }, change: 'percentagePoints' },
  percentagePoints: { scale: { least: -100, most: 100, noEffect: 0, resamples: 5000 }, change: 'percentagePoints' },
} as const;

/** Its name is its field in a row, and its key in JSON. A row holds a fraction, even where the unit is percent. */
export interface Measure<Name extends string = string> extends Column<Name> {
  unit: keyof typeof UNITS;
  /** Where it is not the unit's own. */
  scale?: Scale;
  /** It is one of the few that a split's table and a comparison's sentences lead with. */
  main?: boolean;
  /** A comparison's `difference` leaves it out, since that has the same keys as the summary's pooled figures. */
  omitFromDifference?: boolean;
  /** It is clear where its interval excludes the rows' `chance`. */
  againstChance?: boolean;
  /** It is worked out from log-probabilities, as all in nats are, and so is no more exact than they. */
  scored?: boolean;
  /** It is read from replies. These fields say what share of those were unreadable. */
  replies?: string[];
  /** With fewer clusters it has no verdict, and its interval is stretched to hold zero. */
  fewestClusters?: number;
}

export type Estimates<Name extends PropertyKey = string> = Partial<Record<Name, Estimate>>;

/** Each measure is named by its key. */
export function declared<Name extends string>(
  all: Record<Name, Omit<Measure, 'name'>>,
): { [Own in Name]: Measure<Own> } {
  const named = Object.entries<object>(all).map(([name, measure]) => [name, { name, ...measure }]);
  return Object.fromEntries(named);
}

/** The measure of its paired differences. */
export function changeIn<Name extends string>(measure: Measure<Name>): Measure<Name> {
  const { least, most, ...rest } = measure.scale ?? UNITS[measure.unit].scale;
  const widest = Math.min(most - least, EFFECT.most);
  const scale = { ...rest, least: -widest, most: widest, noEffect: 0 };
  return { ...measure, unit: UNITS[measure.unit].change, scale, againstChance: false };
}

const factorOf = ({ unit }: Measure): number => (unit.startsWith('percent') ? 100 : 1);

export function valueIn({ fields }: Row, measure: Measure): number {
  return factorOf(measure) * Number(fields[measure.name]);
}

/** A row stands for one reply, unless it counts its `attempts`. */
export function repliesIn(rows: Row[], field = 'unreadable'): { attempts: number; unreadable: number } {
  const attemptsOf = ({ fields }: Row): number => Number(fields.attempts ?? 1);
  const unreadable = sum(rows.map((row) => attemptsOf(row) * (Number(row.fields[field]) || 0)));
  // A share times its count is a whole number but for rounding.
  return { attempts: sum(rows.map(attemptsOf)), unreadable: Number(unreadable.toFixed(6)) };
}

export function scoreErrorOf(rows: Row[]): number {
  return rows.reduce((most, { scoreError = 0 }) => Math.max(most, scoreError), 0);
}

/** A probability is off by less than its logarithm is. */
function errorIn(rows: Row[], measure: Measure): number {
  return measure.unit === 'nats' || measure.scored ? factorOf(measure) * scoreErrorOf(rows) : 0;
}

/** Takes the verdict away where there can be none. `sides` are the rows behind it: one list, or two for a difference. */
function judged(found: Estimate | undefined, measure: Measure, sides: Row[][]): Estimate | undefined {
  const { replies = [], fewestClusters = 0 } = measure;
  if (!found) return undefined;
  if (sides.some((rows) => replies.some((field) => mostlyUnreadable(repliesIn(rows, field)))))
    return { ...found, clear: false, withheld: 'most replies are unreadable' };
  if (found.clusters >= fewestClusters) return found;
  const withheld = `it needs ${fewestClusters} seeds or runs, and has ${found.clusters}`;
  return { ...found, low: Math.min(0, found.low), high: Math.max(0, found.high), clear: false, withheld };
}

export function estimateOf(all: Row[], measure: Measure): Estimate | undefined {
  const rows = having(all, measure.name);
  const scale: Scale = { ...(measure.scale ?? UNITS[measure.unit].scale) };
  if (measure.againstChance) scale.noEffect = factorOf(measure) * Number(rows[0]?.chance);
  const found = meanOver(rows, (row) => valueIn(row, measure), scale, { leastReach: errorIn(rows, measure) });
  return judged(found, measure, [rows]);
}

function luckIn(pairs: RowPair[], measure: Measure): number {
  const playouts = pairs[0]?.a.playouts;
  if (!playouts) return 0;
  const starts = pairs.map(({ cluster, a, b }) => ({
    cluster,
    single: valueIn(b, measure),
    average: valueIn(a, measure),
  }));
  return luckOfOnePlayout(starts, playouts, measure.unit === 'share');
}

function measuredOnBoth(pairs: RowPair[], { name }: Measure): RowPair[] {
  return pairs.filter(({ a, b }) => !isAbsent(a.fields[name]) && !isAbsent(b.fields[name]));
}

/** The measure of `b` less that of `a`, on the pairs that have it on both sides. A `rough` one makes no allowances. */
export function differenceOf(all: RowPair[], measure: Measure, rough = false): Estimate | undefined {
  const pairs = measuredOnBoth(all, measure);
  const change = ({ a, b }: RowPair): number => valueIn(b, measure) - valueIn(a, measure);
  const { scale } = changeIn(measure);
  if (rough) return meanOver(pairs, change, scale, { rough });
  const sides = [pairs.map(({ a }) => a), pairs.map(({ b }) => b)];
  const leastReach = Math.max(errorIn(sides.flat(), measure), luckIn(pairs, measure));
  return judged(meanOver(pairs, change, scale, { leastReach }), measure, sides);
}

function byName<Name extends string>(measures: Measure<Name>[], of: (measure: Measure) => unknown): Estimates<Name> {
  return Object.fromEntries(measures.map((measure) => [measure.name, of(measure)])) as Estimates<Name>;
}

export function estimatesOf<Name extends string>(rows: Row[], measures: Measure<Name>[]): Estimates<Name> {
  return byName(measures, (measure) => estimateOf(rows, measure));
}

export function differencesOf<Name extends string>(
  pairs: RowPair[],
  measures: Measure<Name>[],
  rough = false,
): Estimates<Name> {
  return byName(measures, (measure) => differenceOf(pairs, measure, rough));
}

/** One side's own means, on the same pairs as each difference. */
export function sideOf(pairs: RowPair[], side: 'a' | 'b', measures: Measure[]): Estimates {
  const rowsWith = (measure: Measure): Row[] => measuredOnBoth(pairs, measure).map((pair) => pair[side]);
  return byName(measures, (measure) => estimateOf(rowsWith(measure), measure));
}
