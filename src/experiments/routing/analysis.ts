/** The routing experiments' analyses, for each model and temperature apart. */

import { mean, present, range, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { verdictOn } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import type { RunPass } from '../../store/manifest.ts';
import { differenceOf, type Estimates, estimateOf, estimatesOf, type Measure, valueIn } from '../measures.ts';
import { byGroup, clusterMeans, groupsOf, having, pairRows, type Row, valuesOf, where } from '../rows.ts';
import type { StoredRun } from '../runs.ts';
import { ONLINE_TRIALS } from './ask.ts';
import { HEADLINE_MEMORY, measures } from './measures.ts';
import type { RoutingSettings } from './plan.ts';
import type { Trial, Trials } from './rows.ts';

/** Points over chance, with no memory, past which a task is guessable. */
const GUESSABLE = 10;
export const CURVE_STEP = 3;
const ENDS = 6;

const { accuracy, gap, exact, exactGap, anyChoice, unreadable, ideal } = measures;
const { reuse, reuseByChance, reuseWithoutMemory, avoidance, avoidanceByChance } = measures;
const ANSWERS = [accuracy, exact, anyChoice, unreadable];

export interface Gap extends Estimates<'gap' | 'exactGap'> {
  gapBySeed: { seed: number; value: number }[];
  /** "follows the labels", "goes against the labels", "no clear effect" or "cannot tell". */
  verdict: string;
  /** Why the test cannot tell. */
  because?: string;
}

export interface FixedResult {
  seeds: number[];
  noMemory: Estimates;
  guessable: boolean;
  memories: (Gap & Estimates<'ceiling' | 'elimination'> & { memory: number; labels: Record<string, Estimates> })[];
}

export interface OnlineResult extends Gap {
  runs: number;
  labels: Record<string, Estimates<'first' | 'last' | 'change' | 'unreadable'> & { curve: (Estimate | undefined)[] }>;
}

export interface RoutingStratum {
  model: string;
  temperature: number;
  /** A sentence for each part that has no result. */
  unmeasured: string[];
  /** All seeds pooled. */
  fixed?: FixedResult;
  /** Where seeds were added after the task was flagged as guessable: those before, and those after. */
  original?: FixedResult;
  supplement?: FixedResult;
  online?: OnlineResult;
}

export interface RoutingSummary {
  trials: number;
  choices: string[];
  chance: number;
  /** The first stratum's, at eight past examples. */
  gap?: Estimate;
  strata: RoutingStratum[];
}

const overSeeds = (rows: Row[], measure: Measure): Estimate | undefined => estimateOf(clusterMeans(rows), measure);

function gapOf(rows: Row[], guessable: boolean): Gap {
  const seeds = clusterMeans(having(rows, 'gap'));
  const gapBySeed = seeds.map((row) => ({ seed: Number(row.cluster), value: valueIn(row, gap) }));
  const found = { ...estimatesOf(seeds, [gap, exactGap]), gapBySeed };
  const cannotTell = (because: string): Gap => ({ ...found, verdict: 'cannot tell', because });
  if (!found.gap) return cannotTell('it needs both true and flipped labels');
  if (found.gap.withheld) return cannotTell(found.gap.withheld);
  // A model that knows the answers anyway has no need of the labels, so no gap shows nothing.
  if (guessable && !found.gap.clear) return cannotTell('the task is guessable with no memory');
  return { ...found, verdict: verdictOn(found.gap, ['goes against the labels', 'follows the labels']) };
}

function isGuessable(fixed: Row[]): boolean {
  const seeds = clusterMeans(where(fixed, { memory: 0 }));
  return mean(seeds.map((row) => valueIn(row, accuracy) - 100 * Number(row.chance))) > GUESSABLE + 1e-9;
}

function labelResult(rows: Row[]): Estimates {
  const punishes = having(rows, 'avoidance').some(({ fields }) => fields.punished);
  const reuses = [reuse, reuseByChance, reuseWithoutMemory];
  return estimatesOf<string>(clusterMeans(rows), [
    ...ANSWERS,
    ...reuses,
    ...(punishes ? [avoidance, avoidanceByChance] : []),
  ]);
}

function fixedResult(rows: Row[]): FixedResult | undefined {
  if (rows.length === 0) return undefined;
  const guessable = isGuessable(rows);
  const ascending = (name: string): number[] => (valuesOf(rows, name) as number[]).sort((a, b) => a - b);
  const sizes = ascending('memory').filter((memory) => memory > 0);
  const memories = sizes.map((memory) => ({
    memory,
    ...gapOf(where(rows, { memory }), guessable),
    ceiling: overSeeds(where(rows, { memory, labels: 'true' }), ideal),
    elimination: overSeeds(where(rows, { memory, labels: 'failures' }), ideal),
    labels: byGroup(where(rows, { memory }), ['labels'], labelResult),
  }));
  const noMemory = estimatesOf(clusterMeans(where(rows, { memory: 0 })), ANSWERS);
  return { seeds: ascending('seed'), noMemory, guessable, memories };
}

/** Where the stop rule flagged the task: the seeds that had been asked for by then, and any that were added later. */
function supplementOf(fixed: Row[], asked: RoutingSettings[]): Pick<RoutingStratum, 'original' | 'supplement'> {
  const known = new Set<unknown>();
  for (const { seed, seeds, experiments } of asked) {
    for (const offset of range(experiments.includes('fixed') ? seeds : 0)) known.add(seed + offset);
    const original = fixed.filter(({ fields }) => known.has(fields.seed));
    if (!isGuessable(original)) continue;
    const supplement = fixedResult(fixed.filter(({ fields }) => !known.has(fields.seed)));
    return { original: supplement && fixedResult(original), supplement };
  }
  return {};
}

function between(rows: Row[], after: number, count: number): Row[] {
  return rows.filter(({ fields }) => Number(fields.trial) > after && Number(fields.trial) <= after + count);
}

function learningOf(rows: Row[]): OnlineResult['labels'][string] {
  const [first, last] = [0, ONLINE_TRIALS - ENDS].map((after) => clusterMeans(between(rows, after, ENDS)));
  const steps = range(ONLINE_TRIALS / CURVE_STEP).map((step) => between(rows, step * CURVE_STEP, CURVE_STEP));
  return {
    first: estimateOf(first, accuracy),
    last: estimateOf(last, accuracy),
    change: differenceOf(pairRows(first, last, ['seed']), { ...accuracy, fewestClusters: gap.fewestClusters }),
    unreadable: overSeeds(rows, unreadable),
    curve: steps.map((step) => overSeeds(step, accuracy)),
  };
}

/** Only whole runs count, and a gap needs both of its runs whole. */
function onlineResult(all: Row[], guessable: boolean): OnlineResult | undefined {
  const rows = groupsOf(all, ['labels', 'seed']).flatMap((run) => (run.rows.length === ONLINE_TRIALS ? run.rows : []));
  if (rows.length === 0) return undefined;
  const paired = valuesOf(where(rows, { labels: 'flipped' }), 'seed');
  const last = between(rows, ONLINE_TRIALS - ENDS, ENDS).filter(({ fields }) => paired.includes(fields.seed));
  return {
    runs: valuesOf(rows, 'seed').length,
    ...gapOf(last, guessable),
    labels: byGroup(rows, ['labels'], learningOf),
  };
}

/** The parts that were asked for and have no result, as when their contexts outgrew the window. */
function unmeasuredParts(asked: RoutingSettings[], fixed: Row[], online: Row[]): string[] {
  const sizes = unique(asked.flatMap(({ experiments, memory }) => (experiments.includes('fixed') ? memory : [])));
  const untried = sizes.filter((memory) => where(fixed, { memory }).length === 0);
  const wantsOnline = asked.some(({ experiments }) => experiments.includes('online'));
  return present([
    ...untried.map((size) => `memory of ${size}: the test cannot tell, as it has no trial.`),
    wantsOnline &&
      where(online, { trial: ONLINE_TRIALS }).length === 0 &&
      `online: the test cannot tell, as no run reached its last trial (${plural(online.length, 'trial')} made).`,
  ]);
}

function stratumOf(rows: Trial[], history: RunPass[]): RoutingStratum {
  const [{ fields, record }] = rows;
  const { temperature } = record;
  const [fixed, online] = ['fixed', 'online'].map((experiment) => where(rows, { experiment }));
  const asked = history
    .filter(({ model, revision }) => model === record.model && revision === record.revision)
    .map(({ settings }) => settings as unknown as RoutingSettings)
    .filter((settings) => [settings.temperature].flat().includes(temperature));
  return {
    model: `${fields.model}`,
    temperature,
    unmeasured: unmeasuredParts(asked, fixed, online),
    fixed: fixedResult(fixed),
    ...supplementOf(fixed, asked),
    online: onlineResult(online, isGuessable(fixed)),
  };
}

export function analyseRouting({ all, choices }: Trials, runs: StoredRun[]): RoutingSummary {
  const history = runs.flatMap(({ manifest }) => manifest.history).sort((a, b) => a.started.localeCompare(b.started));
  const groups = groupsOf(all, ['model', 'temperature']).sort((a, b) => a.rows[0].index - b.rows[0].index);
  const strata = groups.map(({ rows }) => stratumOf(rows, history));
  const headline = strata[0]?.fixed?.memories.find(({ memory }) => memory === HEADLINE_MEMORY);
  return { trials: all.length, choices, chance: 100 / choices.length, gap: headline?.gap, strata };
}
