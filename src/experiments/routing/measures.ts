/** Routing's estimates are in percent. Each is a mean over seeds or runs, since one seed's orders are not independent. */
import { groupBy, mean } from '../../core/lists.ts';
import { shares, totalProbability } from '../../report/choice-odds.ts';
import { type Estimate, meanOver, type Scale } from '../../stats/estimate.ts';
import type { Labels } from '../../store/routing-log.ts';
import { MOSTLY_UNREADABLE } from '../rows.ts';
import type { RoutingRecord } from './plan.ts';

const ROUTING_RESAMPLES = 5000;
/** Fewer seeds all fall on one side of zero by chance more often than one time in twenty. */
const FEWEST_SEEDS = 6;

/** NaN leaves a trial out. */
export type TrialMeasure = (record: RoutingRecord) => number | boolean;

export const isRight: TrialMeasure = ({ choice, right }) => choice === right;
export const isUnreadable: TrialMeasure = ({ choice }) => choice === null;

/** The right choice's share of the choices' exact probabilities. */
export const rightShare =
  (choices: string[]): TrialMeasure =>
  ({ logprobs, right }) =>
    logprobs ? shares(logprobs)[choices.indexOf(right)] : Number.NaN;

/** The probability that the reply opens with any of the choices. */
export const anyChoice: TrialMeasure = ({ logprobs }) => (logprobs ? totalProbability(logprobs) : Number.NaN);

export function bySeed(records: RoutingRecord[], measure: TrialMeasure): { seed: number; value: number }[] {
  return [...groupBy(records, ({ seed }) => seed)]
    .map(([seed, own]) => ({
      seed,
      value: 100 * mean(own.map((record) => Number(measure(record))).filter((value) => !Number.isNaN(value))),
    }))
    .filter(({ value }) => !Number.isNaN(value))
    .sort((a, b) => a.seed - b.seed);
}

function meanOverSeeds(records: RoutingRecord[], measure: TrialMeasure, scale: Scale): Estimate | undefined {
  const seeds = bySeed(records, measure).map(({ seed, value }) => ({ cluster: `${seed}`, value }));
  return meanOver(seeds, ({ value }) => value, scale, { resamples: ROUTING_RESAMPLES });
}

/** A plain rate, which is never a clear effect. */
export function percent(records: RoutingRecord[], measure: TrialMeasure): Estimate | undefined {
  return meanOverSeeds(records, measure, { least: 0, most: 100 });
}

/** It is clear where its interval excludes chance. */
export function accuracy(records: RoutingRecord[], measure: TrialMeasure, choices: string[]): Estimate | undefined {
  return meanOverSeeds(records, measure, { least: 0, most: 100, noEffect: 100 / choices.length });
}

/** A difference of rates. With too few seeds for a verdict, its interval is stretched to hold zero. */
export function pointsOf(records: RoutingRecord[], measure: TrialMeasure): Estimate | undefined {
  const found = meanOverSeeds(records, measure, { least: -100, most: 100, noEffect: 0 });
  if (!found?.clear || found.clusters >= FEWEST_SEEDS) return found;
  const warning = `stretched to zero: a verdict needs ${FEWEST_SEEDS} seeds or runs`;
  return { ...found, low: Math.min(0, found.low), high: Math.max(0, found.high), clear: false, warning };
}

export const withLabels = (records: RoutingRecord[], labels: Labels): RoutingRecord[] =>
  records.filter((record) => record.labels === labels);

/** Finds, among `others`, the record of the same seed and trial. */
export function twinsIn(others: RoutingRecord[]): (record: RoutingRecord) => RoutingRecord | undefined {
  const twins = new Map(others.map((other) => [`${other.seed} ${other.trial}`, other]));
  return ({ seed, trial }) => twins.get(`${seed} ${trial}`);
}

export type LabelVerdict = 'follows the labels' | 'goes against the labels' | 'no clear effect' | 'cannot tell';

export interface Gap {
  /** Accuracy under `true` less that under `flipped`, on the trials that both have. */
  gap?: Estimate;
  gapBySeed: { seed: number; value: number }[];
  /** The same from exact probabilities. */
  exactGap?: Estimate;
  verdict: LabelVerdict;
  /** Why the test cannot tell. */
  because?: string;
}

export function gapOf(records: RoutingRecord[], choices: string[], guessable: boolean): Gap {
  const truths = withLabels(records, 'true');
  const flips = withLabels(records, 'flipped');
  const twinOf = twinsIn(flips);
  const difference =
    (measure: TrialMeasure): TrialMeasure =>
    (record) => {
      const twin = twinOf(record);
      return twin ? Number(measure(record)) - Number(measure(twin)) : Number.NaN;
    };
  const gap = pointsOf(truths, difference(isRight));
  const found = {
    gap,
    gapBySeed: bySeed(truths, difference(isRight)),
    exactGap: pointsOf(truths, difference(rightShare(choices))),
  };
  const cannotTell = (because: string): Gap => ({ ...found, verdict: 'cannot tell', because });
  if (!gap) return cannotTell('it needs both true and flipped labels');
  if ([truths, flips].some((side) => mean(side.map((record) => Number(isUnreadable(record)))) > 0.5))
    return { ...cannotTell(MOSTLY_UNREADABLE), gap: { ...gap, clear: false, withheld: MOSTLY_UNREADABLE } };
  if (gap.clusters < FEWEST_SEEDS) return cannotTell(`it needs ${FEWEST_SEEDS} seeds or runs, and has ${gap.clusters}`);
  if (gap.clear) return { ...found, verdict: gap.mean > 0 ? 'follows the labels' : 'goes against the labels' };
  // A model that knows the answers anyway has no need of the labels, so no gap shows nothing.
  if (guessable) return cannotTell('the task is guessable with no memory');
  return { ...found, verdict: 'no clear effect' };
}

/** The summary's `gap` is at this many past examples. */
export const HEADLINE_MEMORY = 8;
