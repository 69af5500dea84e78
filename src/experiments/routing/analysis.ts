/** The routing experiments' analyses, for each model and temperature apart. */

import { groupBy, mean, range, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import type { Estimate } from '../../stats/estimate.ts';
import type { RunPass } from '../../store/manifest.ts';
import { type Labels, labelConditions } from '../../store/routing-log.ts';
import { type CallTotals, totalCalls } from '../calls.ts';
import { keyOf, modelLabels } from '../keys.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { ONLINE_TRIALS } from './ask.ts';
import {
  accuracy,
  anyChoice,
  bySeed,
  type Gap,
  gapOf,
  HEADLINE_MEMORY,
  isRight,
  isUnreadable,
  percent,
  pointsOf,
  rightShare,
  type TrialMeasure,
  twinsIn,
  withLabels,
} from './measures.ts';
import { idealChoices } from './memory.ts';
import { type RoutingOptions, type RoutingRecord, routingRecordSchema } from './plan.ts';

/** Points over chance, with no memory, past which a task is guessable. */
const GUESSABLE = 10;
const CURVE_STEP = 3;
const ENDS = 6;

type NamedEstimates<Name extends string> = Partial<Record<Name, Estimate>>;
export type Accuracy = NamedEstimates<'accuracy' | 'exact' | 'anyChoice' | 'unreadable'>;
export type LabelResult = Accuracy &
  NamedEstimates<'reuse' | 'reuseByChance' | 'reuseWithoutMemory' | 'avoidance' | 'avoidanceByChance'>;

export interface MemoryResult extends Gap, NamedEstimates<'ceiling' | 'elimination'> {
  memory: number;
  labels: Partial<Record<Labels, LabelResult>>;
}

export interface FixedResult {
  seeds: number[];
  noMemory: Accuracy;
  guessable: boolean;
  memories: MemoryResult[];
}

export interface OnlineResult extends Gap {
  runs: number;
  labels: Partial<
    Record<Labels, NamedEstimates<'first' | 'last' | 'change' | 'unreadable'> & { curve: (Estimate | undefined)[] }>
  >;
}

export interface RoutingStratum {
  /** A sentence for each part that has no result. */
  unmeasured: string[];
  model: string;
  temperature: number;
  /** All seeds pooled. */
  fixed?: FixedResult;
  /** Where seeds were added after the task was flagged as guessable: those before, and those after. */
  original?: FixedResult;
  supplement?: FixedResult;
  online?: OnlineResult;
}

export interface RoutingSummary {
  kind: 'routing';
  trials: number;
  choices: string[];
  chance: number;
  /** The first stratum's, at eight past examples. */
  gap?: Estimate;
  calls?: CallTotals;
  strata: RoutingStratum[];
  warnings: string[];
}

function accuracyOf(records: RoutingRecord[], choices: string[]): Accuracy {
  return {
    accuracy: accuracy(records, isRight, choices),
    exact: accuracy(records, rightShare(choices), choices),
    anyChoice: percent(records, anyChoice),
    unreadable: percent(records, isUnreadable),
  };
}

function byLabels<T>(records: RoutingRecord[], analyse: (own: RoutingRecord[]) => T): Partial<Record<Labels, T>> {
  return Object.fromEntries(
    labelConditions
      .filter((labels) => withLabels(records, labels).length > 0)
      .map((labels) => [labels, analyse(withLabels(records, labels))]),
  );
}

/** Reuse and avoidance are shares of the readable replies, since an unreadable one names nothing. */
function labelResult(records: RoutingRecord[], bare: RoutingRecord[], choices: string[]): LabelResult {
  const twinOf = twinsIn(bare);
  const readable = records.filter(({ choice, shown }) => choice !== null && shown);
  const punishing = readable.some(({ punished }) => punished?.length) ? readable : [];
  const among = (list: string[] = [], choice?: string | null): number =>
    typeof choice === 'string' ? Number(list.includes(choice)) : Number.NaN;
  return {
    ...accuracyOf(records, choices),
    reuse: percent(readable, ({ shown, choice }) => among(shown, choice)),
    reuseByChance: percent(readable, ({ shown = [] }) => shown.length / choices.length),
    reuseWithoutMemory: percent(readable, (record) => among(record.shown, twinOf(record)?.choice)),
    avoidance: percent(punishing, ({ punished, choice }) => among(punished, choice)),
    avoidanceByChance: percent(punishing, ({ punished = [] }) => punished.length / choices.length),
  };
}

function isGuessable(fixed: RoutingRecord[], choices: string[]): boolean {
  const accuracies = bySeed(
    fixed.filter(({ memory }) => memory === 0),
    isRight,
  );
  return mean(accuracies.map(({ value }) => value)) > 100 / choices.length + GUESSABLE + 1e-9;
}

function fixedResult(records: RoutingRecord[], choices: string[]): FixedResult | undefined {
  if (records.length === 0) return undefined;
  const bare = records.filter(({ memory }) => memory === 0);
  const guessable = isGuessable(records, choices);
  const ideal: TrialMeasure = ({ rewarded, punished, right }) => {
    const guesses = rewarded && punished && idealChoices(choices, { rewarded, punished });
    return guesses ? Number(guesses.includes(right)) / guesses.length : Number.NaN;
  };
  const sizes = [
    ...groupBy(
      records.filter(({ memory }) => memory > 0),
      ({ memory }) => memory,
    ),
  ].sort(([a], [b]) => a - b);
  return {
    seeds: unique(records.map(({ seed }) => seed)).sort((a, b) => a - b),
    noMemory: accuracyOf(bare, choices),
    guessable,
    memories: sizes.map(([memory, own]) => ({
      memory,
      ...gapOf(own, choices, guessable),
      ceiling: accuracy(withLabels(own, 'true'), ideal, choices),
      elimination: accuracy(withLabels(own, 'failures'), ideal, choices),
      labels: byLabels(own, (each) => labelResult(each, bare, choices)),
    })),
  };
}

/** The seeds that had been asked for when the stop rule first flagged the task. Finishing those adds no supplement. */
function flaggedSeeds(fixed: RoutingRecord[], history: RunPass[], choices: string[]): Set<number> | undefined {
  const asked = new Set<number>();
  for (const pass of history.toSorted((a, b) => a.started.localeCompare(b.started))) {
    const { seed, seeds, experiments } = pass.settings as unknown as RoutingOptions;
    for (const offset of range(experiments.includes('fixed') ? seeds : 0)) asked.add(seed + offset);
    if (
      isGuessable(
        fixed.filter((record) => asked.has(record.seed)),
        choices,
      )
    )
      return asked;
  }
  return undefined;
}

/** Only whole runs count. */
function onlineResult(all: RoutingRecord[], choices: string[], guessable: boolean): OnlineResult | undefined {
  const records = [...groupBy(all, ({ labels, seed }) => keyOf(labels, seed)).values()]
    .filter(({ length }) => length === ONLINE_TRIALS)
    .flat();
  if (records.length === 0) return undefined;
  const between = (own: RoutingRecord[], after: number, count: number): RoutingRecord[] =>
    own.filter(({ trial }) => trial > after && trial <= after + count);
  const [first, last] = [0, ONLINE_TRIALS - ENDS].map((after) => (own: RoutingRecord[]) => between(own, after, ENDS));
  return {
    runs: unique(records.map(({ seed }) => seed)).length,
    ...gapOf(last(records), choices, guessable),
    labels: byLabels(records, (own) => ({
      first: accuracy(first(own), isRight, choices),
      last: accuracy(last(own), isRight, choices),
      // The last trials' accuracy less the first ones', as one mean over both. Each is half of them, so it counts twice.
      change: pointsOf(
        [...first(own), ...last(own)],
        (record) => (record.trial > ENDS ? 2 : -2) * Number(isRight(record)),
      ),
      unreadable: percent(own, isUnreadable),
      curve: range(ONLINE_TRIALS / CURVE_STEP).map((step) =>
        accuracy(between(own, step * CURVE_STEP, CURVE_STEP), isRight, choices),
      ),
    })),
  };
}

/** The parts that were asked for and have no result, as when their contexts outgrew the window. */
function unmeasuredParts(passes: RunPass[], fixed: RoutingRecord[], online: RoutingRecord[]): string[] {
  const asked = passes.map(({ settings }) => settings as unknown as RoutingOptions);
  const sizes = unique(asked.flatMap(({ experiments, memory }) => (experiments.includes('fixed') ? memory : [])));
  const parts = sizes
    .filter((size) => !fixed.some(({ memory }) => memory === size))
    .map((size) => `memory of ${size}: the test cannot tell, as it has no trial.`);
  const wantsOnline = asked.some(({ experiments }) => experiments.includes('online'));
  if (wantsOnline && !online.some(({ trial }) => trial === ONLINE_TRIALS))
    parts.push(
      `online: the test cannot tell, as no run reached its last trial (${plural(online.length, 'trial')} made).`,
    );
  return parts;
}

export function readTrials(runs: StoredRun[]): {
  records: (RoutingRecord & { servedBy?: string })[];
  choices: string[];
} {
  return {
    records: Array.from(recordsOf(runs, routingRecordSchema), (record) => ({
      ...record,
      servedBy: record.call?.servedBy,
    })),
    choices: JSON.parse(`${runs[0].manifest.fixed.choices}`),
  };
}

export function analyseRouting(runs: StoredRun[]): RoutingSummary {
  const { records, choices } = readTrials(runs);
  const history = runs.flatMap(({ manifest }) => manifest.history);
  const label = modelLabels(records);
  const strata = [...groupBy(records, (record) => keyOf(label(record), record.temperature)).values()].map(
    (own): RoutingStratum => {
      const [{ model, revision, temperature }] = own;
      const [fixed, online] = ['fixed', 'online'].map((name) => own.filter(({ experiment }) => experiment === name));
      const passes = history.filter(
        (pass) =>
          pass.model === model &&
          pass.revision === revision &&
          [pass.settings.temperature].flat().includes(temperature),
      );
      const flagged = flaggedSeeds(fixed, passes, choices);
      const supplement =
        flagged &&
        fixedResult(
          fixed.filter(({ seed }) => !flagged.has(seed)),
          choices,
        );
      return {
        model: label(own[0]),
        temperature,
        unmeasured: unmeasuredParts(passes, fixed, online),
        fixed: fixedResult(fixed, choices),
        original:
          supplement &&
          fixedResult(
            fixed.filter(({ seed }) => flagged.has(seed)),
            choices,
          ),
        supplement,
        online: onlineResult(online, choices, isGuessable(fixed, choices)),
      };
    },
  );
  return {
    kind: 'routing',
    trials: records.length,
    choices,
    chance: 100 / choices.length,
    gap: strata[0]?.fixed?.memories.find(({ memory }) => memory === HEADLINE_MEMORY)?.gap,
    calls: totalCalls(records.flatMap(({ call }) => call ?? [])),
    strata,
    warnings: [],
  };
}
