/** One experiment as one value. Its command, its part in a study file, its report and `compare` all derive from it. */

import type { Harness } from '../../harnesses/harness.ts';
import type { Catalog } from '../arena/catalog.ts';
import { type HarnessData, harnessData } from '../core/harness.ts';
import type { OptionSet, OptionValues } from '../core/options.ts';
import type { Model } from '../models/model.ts';
import type { Table } from '../report/table.ts';
import type { Estimate } from '../stats/estimate.ts';
import type { LiveEpisode } from '../store/episodes.ts';
import { HARNESS_KEY, OFFERED_KEY } from '../store/manifest.ts';
import type { CallTotals } from './calls.ts';
import type { Headline } from './headline.ts';
import type { Measure } from './measures.ts';
import type { Plan } from './plan.ts';
import type { Row } from './rows.ts';
import type { StoredRun } from './runs.ts';

export interface Planning {
  catalog: Catalog;
  /** The run folder, which may hold an earlier run. */
  folder?: string;
  /** As `--model` names them, and the requests that their servers may be sent in all. */
  models?: string[];
  maxCalls?: number;
  notify(text: string): void;
}

/** What run folders hold, and all that an analysis starts from. */
export interface Rows<Own extends Row = Row> {
  /** What a row is of, in the plural. */
  of: string;
  all: Own[];
  /** Those that may be pooled over models, where not all may. */
  poolable: Own[];
  /** Those that `--by` and `compare` give. */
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
  calls?: CallTotals;
}

/** One run of an experiment as an episode, for the screen. */
export interface Watch<Schema extends OptionSet = OptionSet> {
  help: string;
  /** The options that cannot go with it. */
  ignores: string[];
  prepare(
    options: OptionValues<Schema>,
    notify: (text: string) => void,
  ): Promise<(model: Model, signal?: AbortSignal) => LiveEpisode>;
}

export interface Experiment<Schema extends OptionSet = OptionSet, Found = object, Own extends Rows = Rows> {
  /** Of its command, its key in a study file, and its `kind` in `run.json`. */
  name: string;
  title: string;
  description: string;
  options: Schema;
  /** Whether a model must be able to score, and not only to reply. */
  needsScores?: boolean;
  /** The size of a local model's key-value cache, in tokens. Make it as long as what consecutive jobs have in common. */
  cacheTokens: number;
  /** What its intervals take to be independent, in the plural. */
  clusterNoun: string;
  plan(options: OptionValues<Schema>, planning: Planning): Promise<Plan>;
  rows(runs: StoredRun[], catalog: Catalog): Own;
  /** What it gives is the JSON summary. */
  analyse(rows: Own, runs: StoredRun[]): Found;
  /** One model's main estimate, from the records so far. */
  headline?(runs: StoredRun[], model: string): Headline | undefined;
  /** As in "120 records". */
  size(found: Found): string;
  /** Single sentences, the most important first. */
  findings(found: Found): string[];
  /** The estimate behind the first of them. In a study, the part with the strongest one leads. */
  lead?(found: Found): Estimate | undefined;
  tables(found: Found, rows: Own): Table[];
  /** Lines to print after the tables. */
  closing?(found: Found): string[];
  /** Lines to copy, such as commands. They are always shown, and never wrapped. */
  listing?(found: Found): string[];
  /** What it leaves in the run folder for the user, besides records. */
  files?(found: Found): { path: string; text: string }[];
  watch?: Watch<Schema>;
}

/** A name can never come to mean another harness in one folder. Of those that are `used`, the `kept` ones are written out. */
export function fixedHarnesses(kept: readonly HarnessData[], used: readonly Harness[]): Record<string, string> {
  const fixed: Record<string, string> = {};
  for (const { name, ...meaning } of kept.map(harnessData)) fixed[HARNESS_KEY + name] = JSON.stringify(meaning);
  if (used.some(({ ending }) => ending?.includes('{moves}')))
    fixed[OFFERED_KEY] = 'the legal moves that have not failed';
  return fixed;
}

/** The harnesses that runs keep in `run.json`, as they are written there. */
export function harnessesIn(runs: StoredRun[]): HarnessData[] {
  const fixed = Object.assign({}, ...runs.map(({ manifest }) => manifest.fixed));
  return Object.keys(fixed)
    .filter((key) => key.startsWith(HARNESS_KEY))
    .map((key) => ({ name: key.slice(HARNESS_KEY.length), ...JSON.parse(fixed[key]) }));
}
