/** The probe's analyses, from its rows alone. */

import { conditionNames } from '../../../harnesses/listed.ts';
import { groupBy, range } from '../../core/lists.ts';
import { isClearly } from '../../report/verdicts.ts';
import { type Estimate, effectsOf, meanOver, RATE } from '../../stats/estimate.ts';
import { type Regression, regress } from '../../stats/regression.ts';
import { keyOf } from '../keys.ts';
import { differencesOf, type Estimates, estimateOf, estimatesOf, scoreErrorOf } from '../measures.ts';
import { byGroup, groupsOf, having, pairRows, type Row, sharedBy, valuesOf, varying, where } from '../rows.ts';
import type { StoredRun } from '../runs.ts';
import { CURVE_LENGTH, type Curve, curveOf, distanceCondition, doseCondition } from './curves.ts';
import { BANDS, correctMove, gains, type Item, slopeUnder, traces, under } from './measures.ts';
import { conditionsOf } from './pairs.ts';
import { isOwnPre, type PoolEntry } from './records.ts';
import type { Items } from './rows.ts';

export type Gains = Estimates<keyof typeof gains>;
export type Groups = Record<string, Gains>;
type Correct = Estimates<keyof typeof correctMove>;
type Stage = Gains & Correct;
type Traces = Estimates<'gain' | keyof typeof traces>;

/** `shareRemoved` is 1 − G(condition) / G(fail), where G(fail) is clearly below 0. */
export interface ConditionResult extends Traces, Estimates<'shareRemoved' | 'slope'> {
  condition: string;
  /** It is a user's harness, or a built-in one that is no listed condition. */
  added?: boolean;
  /** It changes more than the trace, so its G is against a `pre` of its own. */
  ownPre?: boolean;
}

/** `at` is how many traces, or how many turns since the trace. */
export type CurvePoint = Traces & { at: number };

export interface Stratum {
  format: string;
  /** Whether these are the moves that each model itself proposed. */
  proposed: boolean;
  pooled: Gains;
  byModel: Groups;
  byGame: Groups;
  byNotation: Groups;
  bySource: Groups;
  /** `illegal` and `losing`, then each of them by game, then by model. */
  byFailure: Groups;
  /** By whether the failed move already stands among the moves before it: `true` and `false`, then each by game. */
  byInPrefix: Groups;
  /** By whether the failed move lies off the board, in the same way. It is empty where none does. */
  byOffBoard: Groups;
  /** How much more often greedy decoding writes the failed move after its trace. */
  greedyChange?: Estimate;
  dose?: CurvePoint[];
  distance?: CurvePoint[];
  remedies: ConditionResult[];
  /** A band's `share` is, for each source, the share of its pairs that lie in the band. `greedy` is by condition. */
  byPrior: (Gains & { band: string; share: Estimates; greedy: Estimates })[];
  notation?: { withoutPrior?: Regression; withPrior?: Regression };
  /** An ordered list of checkpoints on the same items. A step is a stage less the one before it, paired by item. */
  ladder?: { stages: (Stage & { model: string })[]; steps: (Stage & { from: string; to: string })[] };
  /** Only with `--again`: each model's probability of the correct move. */
  correctByModel?: Record<string, Correct>;
}

export interface ProbeSummary {
  records: number;
  /** The first stratum's, whose format is `pooledFormat`. */
  pooled: Gains;
  pooledFormat?: string;
  /** The items by kind of failure, and how many of them have the failed move among the moves before it. */
  pool: (Pick<PoolEntry, 'game' | 'source' | 'verdict' | 'reason'> & { items: number; inPrefix: number })[];
  /** For each condition that was asked for, how many items lack its fields. */
  skipped: Record<string, number>;
  strata: Stratum[];
}

const { gain, gainPerToken, copy, sem } = gains;
const { againstFail, againstFailPerToken, gainChange, correctChange, greedy, greedyAgainstFail } = traces;
const { probability, probabilityWithout, greedyWithout } = traces;

export const gainsOf = (rows: Row[]): Gains => estimatesOf(rows, Object.values(gains));
const conditionsIn = (items: Item[]): string[] => conditionsOf(items.map(({ pair }) => pair));

export function conditionResultOf(items: Item[], condition: string): ConditionResult {
  const rows = under(items, condition);
  const both = having(rows, 'gainChange');
  const inverts = isClearly(-1, estimateOf(both, { ...gain, name: 'plainGain' }));
  const terms = both.map(({ cluster, fields }) => ({
    cluster,
    terms: [Number(fields.gain), Number(fields.plainGain)],
  }));
  return {
    condition,
    added: !conditionNames.includes(condition) || undefined,
    ownPre: items.some(({ pair }) => pair.failed.get(condition)?.ownPre) || undefined,
    ...estimatesOf(rows, [againstFail, againstFailPerToken, gain, correctChange, greedy, greedyAgainstFail]),
    shareRemoved: inverts ? effectsOf(terms, ([own, fail]) => [1 - own / fail])[0] : undefined,
    slope: slopeUnder(items, condition),
  };
}

/** A folder may hold more items than its curve does. Every point, the first too, rests on the curve's own. */
export function curvePoints(all: Item[], curve: Curve): CurvePoint[] | undefined {
  const own = conditionsIn(all).filter((condition) => curveOf(condition) === curve);
  const items = all.filter(({ pair }) => own.some((condition) => pair.failed.has(condition)));
  if (items.length === 0) return undefined;
  const points = range(CURVE_LENGTH + 1).slice(curve === 'dose' ? 1 : 0);
  return points.map((at) => {
    const rows = having(under(items, curve === 'dose' ? doseCondition(at) : distanceCondition(at)), 'gain');
    return { at, ...estimatesOf(rows, [gain, gainChange, probability, greedy, probabilityWithout, greedyWithout]) };
  });
}

function priorBands(all: Item[], conditions: string[]): Stratum['byPrior'] {
  const items = having(all, 'priorBand');
  return BANDS.map((band) => {
    const members = where(items, { priorBand: band });
    return {
      band,
      share: byGroup(items, ['source'], (rows) => meanOver(rows, ({ fields }) => fields.priorBand === band, RATE)),
      ...estimatesOf(members, [gain, gainPerToken]),
      greedy: Object.fromEntries(conditions.map((name) => [name, estimateOf(under(members, name), greedy)])),
    };
  });
}

/** The first notation present, `code` if it is, is the baseline. */
function notationRegressions(all: Item[]): Stratum['notation'] {
  const rows = having(having(all, 'gainPerToken'), 'overlap');
  const [, ...others] = valuesOf(rows, 'notation').map(String).sort();
  if (others.length === 0) return undefined;
  function fit(extra: string[]): Regression | undefined {
    const observations = rows.map(({ cluster, fields }) => {
      const own = ['tokens', 'overlap', ...extra].map((name) => fields[name]);
      const x = [...others.map((name) => fields.notation === name), ...own].map(Number);
      return { cluster, x, y: Number(fields.gainPerToken) };
    });
    return regress([...others, 'length', 'overlap', ...extra], observations, scoreErrorOf(rows));
  }
  return { withoutPrior: fit([]), withPrior: fit(['prior']) };
}

/**
 * `asked` has each stage as `model@revision`. A stage with no records is left out, and only the items that all the
 * others have scored are used.
 */
function ladderOf(items: Item[], asked: string[]): Stratum['ladder'] {
  const identity = ['game', 'notation', 'item'];
  const begun = asked.map((stage) => items.filter(({ fields }) => stage.endsWith(`@${fields.revision}`)));
  const scored = begun.filter(({ length }) => length > 0).map((rows) => having(rows, 'gain'));
  const stages = scored.map((rows) => sharedBy(rows, scored, identity));
  if (stages.length < 2 || stages[0].length === 0) return undefined;
  const names = stages.map(([{ fields }]) => `${fields.model}`);
  const measures = [gain, copy, sem, gainPerToken, gains.greedyAfter, ...Object.values(correctMove)];
  return {
    stages: stages.map((rows, index) => ({ model: names[index], ...estimatesOf(rows, measures) })),
    steps: stages.slice(1).map((rows, index) => {
      return {
        from: names[index],
        to: names[index + 1],
        ...differencesOf(pairRows(stages[index], rows, identity), measures),
      };
    }),
  };
}

/** Each model's own figures rest on all of its items, and all other figures on the items that the models share. */
function stratumOf(all: Item[], shared: Item[], ladder: string[] = []): Stratum {
  const { format, source } = all[0].pair.about;
  const conditions = conditionsIn(shared).filter((condition) => !curveOf(condition) && !isOwnPre(condition));
  /** By the field, and then by it and each of the others that has several values. */
  function nested(rows: Item[], field: string, others: string[]): Groups {
    const splits = [[field], ...varying(shared, others).map((other) => [field, other])];
    return Object.assign({}, ...splits.map((names) => byGroup(rows, names, gainsOf)));
  }
  const byVerdict = shared.toSorted((a, b) => a.pair.about.verdict.localeCompare(b.pair.about.verdict));
  const bySide = [true, false].flatMap((inPrefix) => where(shared, { inPrefix }));
  const [offBoard, onBoard] = [true, false].map((side) => where(shared, { offBoard: side }));
  return {
    format,
    proposed: source === 'proposed',
    pooled: gainsOf(shared),
    byModel: byGroup(all, ['model'], gainsOf),
    byGame: byGroup(shared, ['game'], gainsOf),
    byNotation: byGroup(shared, ['notation'], gainsOf),
    bySource: byGroup(shared, ['source'], gainsOf),
    byFailure: source === 'items' ? {} : nested(byVerdict, 'verdict', ['game', 'model']),
    byInPrefix: nested(bySide, 'inPrefix', ['game']),
    byOffBoard: offBoard.length > 0 ? nested([...offBoard, ...onBoard], 'offBoard', ['game']) : {},
    greedyChange: estimateOf(under(shared, 'fail'), traces.greedyChange),
    dose: curvePoints(shared, 'dose'),
    distance: curvePoints(shared, 'distance'),
    remedies: conditions.filter((name) => name !== 'pre').map((name) => conditionResultOf(shared, name)),
    byPrior: priorBands(shared, conditions),
    notation: notationRegressions(shared),
    correctByModel:
      having(all, 'correctAgain').length > 0
        ? byGroup(all, ['model'], (rows) => estimatesOf(rows, Object.values(correctMove)))
        : undefined,
    // Each stage proposes its own moves, so those cannot be paired.
    ladder: source === 'proposed' ? undefined : ladderOf(all, ladder),
  };
}

function countPool(entries: PoolEntry[], asked: unknown[]): Pick<ProbeSummary, 'pool' | 'skipped'> {
  const kinds = groupBy(entries, ({ game, source, verdict, reason = '' }) => keyOf(game, source, verdict, reason));
  const pool = [...kinds]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => {
      const [{ game, source, verdict, reason }] = own;
      return { game, source, verdict, reason, items: own.length, inPrefix: own.filter((each) => each.inPrefix).length };
    });
  const lacking = entries.flatMap(({ failed, lacks }) =>
    lacks.filter((name) => failed !== null && asked.includes(name)),
  );
  return { pool, skipped: Object.fromEntries([...groupBy(lacking, String)].map(([name, own]) => [name, own.length])) };
}

export function analyseProbe({ all, poolable, strata: apart, records, pool }: Items, runs: StoredRun[]): ProbeSummary {
  const ladder = runs.findLast(({ manifest }) => manifest.ladder)?.manifest.ladder;
  const strata = groupsOf(all, apart).map(({ values, rows }) => stratumOf(rows, where(poolable, values), ladder));
  const asked = runs.flatMap(({ manifest }) => manifest.history.flatMap(({ settings }) => settings.conditions));
  return {
    records,
    pooled: strata[0]?.pooled ?? {},
    pooledFormat: strata[0]?.format,
    ...countPool(pool, asked),
    strata,
  };
}
