/** What an experiment's options come to: keyed work that is planned without a model, and done in any number of goes. */

import type { ModelInfo } from '../core/events.ts';
import type { Abilities, Model, ScoreRequest } from '../models/model.ts';
import type { Keyed, RefusedKey, RunOpening } from '../store/run-folder.ts';

export interface Job {
  keys: string[];
  /** The number of its position or seed, by which a run is split into shards. Every shard does a job that has none. */
  caseNumber?: number;
  /**
   * Answers for the `missing` keys, and for no others. Each batch is saved before the next is made. A `Refusal` that is
   * thrown stands for all the keys that are left.
   */
  run(model: Model, missing: Set<string>): AsyncIterable<{ records: Keyed[]; refused?: RefusedKey[] }>;
}

/** Jobs that are all done before any later round's begin. */
export interface Round {
  title?: string;
  /** How many of its jobs a local model does side by side, in shared passes. */
  together?: number;
  jobs(): Iterable<Job>;
}

/** A plan at work in one folder. */
export interface Work {
  /** Made lazily, and as often as asked for. */
  jobs(model: ModelInfo): Iterable<Job>;
  /** For work that depends on earlier results: the same jobs in rounds, each planned from the records made by then. */
  rounds?(model: ModelInfo, can: Abilities): Iterable<Round>;
  /** Saves what the folder holds besides records. It is called before any job runs. */
  begin?(): void;
  close?(): void;
}

export interface Plan extends RunOpening {
  /** All that was asked for, for `run.json`. */
  settings: Record<string, unknown>;
  /** What there is to say of its input. */
  notices?: string[];
  /** Whether its models are stages of training, in order. */
  staged?: boolean;
  /** What a record is of, in the plural. */
  unit: string;
  /** How many of its jobs a local model does side by side, in shared passes. */
  together?: number;
  /** For one model: the records, and roughly how many tokens are computed for them. */
  size(): { records: number; tokens: number };
  /** The work for one model, in a few lines. */
  describe(): string[];
  /** Refuses a model that cannot do this. */
  check(model: Model): void;
  /** For each format, a few requests like those that will be scored. */
  samples(): { format: string; requests: ScoreRequest[] }[];
  /** It may read the folder, and refuse it, but writes nothing. */
  open(folder: string): Work;
}

/** How `settings` holds an option that takes a list: a single value stands alone. */
export function oneOrList<Value>(values: Value[]): Value | Value[] {
  return values.length === 1 ? values[0] : values;
}
