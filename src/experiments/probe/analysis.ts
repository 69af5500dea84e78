/** The probe's analyses, from its records alone. */

import { conditionNames } from '../../../harnesses/listed.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { splitGain } from '../../core/measures.ts';
import { plural } from '../../core/text.ts';
import { type Estimate, effectsOf, meanOver, RATE, RATE_DIFFERENCE } from '../../stats/estimate.ts';
import { type Regression, regress, slopeOf } from '../../stats/regression.ts';
import { poolPath } from '../../store/run-folder.ts';
import { keyOf } from '../keys.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { type CurvePoint, curvePoints } from './curve-points.ts';
import { curveOf } from './curves.ts';
import { type Ladder, ladderOf } from './ladder.ts';
import { conditionsOf, gainUnder, type Pair, preOf } from './pairs.ts';
import { countPool, type PoolCounts } from './pool-counts.ts';
import { isOwnPre, poolEntrySchema } from './records.ts';
import { readStrata, type StratumPairs } from './strata.ts';

export const measures = {
  gain: (pair) => splitGain(pair.failed).gain,
  gainPerToken: (pair) => splitGain(pair.failed).gain / pair.tokens,
  copy: (pair) => splitGain(pair.failed).copy,
  copyPerToken: (pair) => splitGain(pair.failed).copy / pair.tokens,
  sem: (pair) => splitGain(pair.failed).sem,
  semPerToken: (pair) => splitGain(pair.failed).sem / pair.tokens,
} satisfies Record<string, (pair: Pair) => number>;

/** 1 or 0, and NaN for a gain that was not measured, which then counts in no rate. */
const shareBelowZero = (gain: number): number => (Number.isNaN(gain) ? gain : Number(gain < 0));

export const rates = {
  shareNegative: (pair) => shareBelowZero(gainUnder(pair, 'fail')),
  greedyBefore: (pair) => pair.greedy.pre,
  greedyAfter: (pair) => pair.greedy.fail,
} satisfies Record<string, (pair: Pair) => number>;

export type Gains = Partial<Record<keyof typeof measures | keyof typeof rates, Estimate>>;
export type Groups = Record<string, Gains>;

export interface ConditionResult {
  condition: string;
  /** It is a user's variant or a harness, and no listed condition. */
  added?: boolean;
  /** It changes more than the record, so its G is against a `pre` of its own. */
  ownPre?: boolean;
  /** L(condition) − L(fail): below 0, the failed move is less likely than after the plain record. */
  againstFail?: Estimate;
  againstFailPerToken?: Estimate;
  gain?: Estimate;
  /** 1 − G(condition) / G(fail), where G(fail) is clearly below 0. */
  shareRemoved?: Estimate;
  /** The change in the correct move's log-probability from `pre`. */
  correctChange?: Estimate;
  /** Of L(condition) on L(pre): at 0 the record has erased what the model believed. */
  slope?: Estimate;
  greedy?: Estimate;
  greedyAgainstFail?: Estimate;
}

export interface PriorBand {
  band: string;
  /** For each source, the share of its pairs that lie in the band. */
  share: Record<string, Estimate | undefined>;
  gain?: Estimate;
  gainPerToken?: Estimate;
  greedy: Record<string, Estimate | undefined>;
}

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
  /** How much more often greedy decoding writes the failed move after its record. */
  greedyChange?: Estimate;
  dose?: CurvePoint[];
  distance?: CurvePoint[];
  remedies: ConditionResult[];
  byPrior: PriorBand[];
  notation?: { withoutPrior?: Regression; withPrior?: Regression };
  ladder?: Ladder;
}

export interface ProbeSummary extends PoolCounts {
  kind: 'probe';
  records: number;
  /** The first stratum's, whose format is `pooledFormat`. */
  pooled: Gains;
  pooledFormat?: string;
  strata: Stratum[];
  warnings: string[];
}

export function gainsOf(pairs: Pair[]): Gains {
  return Object.fromEntries([
    ...Object.entries(measures).map(([name, measure]) => [name, meanOver(pairs, measure)]),
    ...Object.entries(rates).map(([name, measure]) => [name, meanOver(pairs, measure, RATE)]),
  ]);
}

function groups(pairs: Pair[], nameOf: (pair: Pair) => string): Groups {
  return Object.fromEntries([...groupBy(pairs, nameOf)].map(([name, members]) => [name, gainsOf(members)]));
}

export function conditionResultOf(all: Pair[], condition: string): ConditionResult {
  const pairs = all.filter((pair) => !Number.isNaN(gainUnder(pair, condition) + gainUnder(pair, 'fail')));
  const against = (pair: Pair): number => pair.failed[condition] - pair.failed.fail;
  const plain = meanOver(pairs, measures.gain);
  const both = pairs.map((pair) => ({
    cluster: pair.cluster,
    terms: [gainUnder(pair, condition), gainUnder(pair, 'fail')],
  }));
  const points = pairs.map((pair) => ({
    cluster: pair.cluster,
    x: pair.failed[preOf(pair, condition)],
    y: pair.failed[condition],
  }));
  const compared = condition !== 'fail';
  const inverts = plain?.clear && plain.mean < 0;
  return {
    condition,
    added: !conditionNames.includes(condition) || undefined,
    ownPre: all.some(({ ownPres }) => ownPres.includes(condition)) || undefined,
    againstFail: compared ? meanOver(pairs, against) : undefined,
    againstFailPerToken: compared ? meanOver(pairs, (pair) => against(pair) / pair.tokens) : undefined,
    gain: meanOver(all, (pair) => gainUnder(pair, condition)),
    shareRemoved: compared && inverts ? effectsOf(both, ([own, fail]) => [1 - own / fail])[0] : undefined,
    correctChange: meanOver(all, (pair) => pair.correct[condition] - pair.correct[preOf(pair, condition)]),
    slope: slopeOf(points),
    greedy: meanOver(all, ({ greedy }) => greedy[condition], RATE),
    greedyAgainstFail: compared
      ? meanOver(all, ({ greedy }) => greedy[condition] - greedy.fail, RATE_DIFFERENCE)
      : undefined,
  };
}

const BANDS = ['under 1%', '1% to 30%', 'over 30%'];

export function bandOf({ failed }: Pair): string | undefined {
  const prior = Math.exp(failed.pre);
  return Number.isNaN(prior) ? undefined : BANDS[prior < 0.01 ? 0 : prior <= 0.3 ? 1 : 2];
}

function priorBands(all: Pair[], present: string[]): PriorBand[] {
  const pairs = all.filter(bandOf);
  const bySource = [...groupBy(pairs, ({ source }) => source)];
  return BANDS.map((band) => {
    const members = pairs.filter((pair) => bandOf(pair) === band);
    return {
      band,
      share: Object.fromEntries(
        bySource.map(([source, own]) => [source, meanOver(own, (pair) => bandOf(pair) === band, RATE)]),
      ),
      gain: meanOver(members, measures.gain),
      gainPerToken: meanOver(members, measures.gainPerToken),
      greedy: Object.fromEntries(
        present.map((condition) => [condition, meanOver(members, ({ greedy }) => greedy[condition], RATE)]),
      ),
    };
  });
}

/** The first notation present, `code` if it is, is the baseline. */
function notationRegressions(all: Pair[]): Stratum['notation'] {
  const pairs = all.filter((pair) => !Number.isNaN(measures.gainPerToken(pair) + pair.overlap));
  const [, ...others] = unique(pairs.map(({ notation }) => notation)).sort();
  if (others.length === 0) return undefined;
  const fit = (extra: string[]): Regression | undefined =>
    regress(
      [...others, 'length', 'overlap', ...extra],
      pairs.map((pair) => ({
        cluster: pair.cluster,
        y: measures.gainPerToken(pair),
        x: [
          ...others.map((name) => Number(pair.notation === name)),
          pair.tokens,
          pair.overlap,
          ...extra.map(() => Math.exp(pair.failed.pre)),
        ],
      })),
    );
  return { withoutPrior: fit([]), withPrior: fit(['prior']) };
}

/** Each model's own figures rest on all of its items, and all other figures on the items that the models share. */
function stratumOf({ all, shared: pairs }: StratumPairs, ladder: string[] | undefined): Stratum {
  const [{ format, source }] = all;
  const present = conditionsOf(pairs).filter((condition) => !curveOf(condition) && !isOwnPre(condition));
  const byVerdict = pairs.toSorted((a, b) => a.verdict.localeCompare(b.verdict));
  const hasSeveral = (field: 'game' | 'model'): boolean => unique(pairs.map((pair) => pair[field])).length > 1;
  const splitBy = (field: 'game' | 'model'): Groups =>
    hasSeveral(field) ? groups(byVerdict, (pair) => `${pair.verdict}, ${pair[field]}`) : {};
  const bySide = [true, false].flatMap((side) => pairs.filter(({ entry }) => entry?.inPrefix === side));
  return {
    format,
    proposed: source === 'proposed',
    pooled: gainsOf(pairs),
    byModel: groups(all, ({ model }) => model),
    byGame: groups(pairs, ({ game }) => game),
    byNotation: groups(pairs, ({ notation }) => notation),
    bySource: groups(pairs, (pair) => pair.source),
    byFailure:
      source === 'items'
        ? {}
        : { ...groups(byVerdict, ({ verdict }) => verdict), ...splitBy('game'), ...splitBy('model') },
    byInPrefix: {
      ...groups(bySide, ({ entry }) => `${entry?.inPrefix}`),
      ...(hasSeveral('game') && groups(bySide, ({ entry, game }) => `${entry?.inPrefix}, ${game}`)),
    },
    greedyChange: meanOver(pairs, ({ greedy }) => greedy.fail - greedy.pre, RATE_DIFFERENCE),
    dose: curvePoints(pairs, 'dose'),
    distance: curvePoints(pairs, 'distance'),
    remedies: present
      .filter((condition) => condition !== 'pre')
      .map((condition) => conditionResultOf(pairs, condition)),
    byPrior: priorBands(pairs, present),
    notation: notationRegressions(pairs),
    // Each stage proposes its own moves, so those cannot be paired.
    ladder: ladder && source !== 'proposed' ? ladderOf(all, ladder) : undefined,
  };
}

export function unevenWarning({ all, shared }: StratumPairs): string {
  const [{ format, source }] = all;
  const itemsIn = (pairs: Pair[]): number =>
    unique(pairs.map(({ game, notation, item }) => keyOf(game, notation, item))).length;
  const where = `In the ${format} format${source === 'proposed' ? ', on their own proposals' : ''}`;
  return (
    `${where}, the models were not scored on the same items and conditions. They are pooled only on what they share ` +
    `(${itemsIn(shared)} of ${plural(itemsIn(all), 'item')}), and each model's own row has all that it was scored on.`
  );
}

export function analyseProbe(runs: StoredRun[]): ProbeSummary {
  const { strata: paired, records } = readStrata(runs);
  const ladder = runs.findLast(({ manifest }) => manifest.ladder)?.manifest.ladder;
  const strata = paired.map((pairs) => stratumOf(pairs, ladder));
  const asked = runs.flatMap(({ manifest }) =>
    manifest.history.flatMap(({ settings }) => settings.conditions as string[]),
  );
  const counts = countPool(recordsOf(runs, poolEntrySchema, poolPath), asked);
  return {
    kind: 'probe',
    records,
    pooled: strata[0]?.pooled ?? {},
    pooledFormat: strata[0]?.format,
    ...counts,
    strata,
    warnings: paired.filter(({ uneven }) => uneven).map(unevenWarning),
  };
}
