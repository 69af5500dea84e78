/** What every batch experiment is: keyed work that can be planned without a model, and done in any number of goes. */

import type { ModelInfo } from '../core/events.ts';
import { groupBy, unique } from '../core/lists.ts';
import type { Model, ScoreRequest } from '../models/model.ts';
import type { Keyed, RefusedKey, RunOpening } from '../store/run-folder.ts';

export interface Job {
  keys: string[];
  /** The number of its position or seed, by which a run is split into shards. */
  part: number;
  /**
   * Answers for the `missing` keys, and for no others. Each batch is saved before the next is made. A `Refusal` that is
   * thrown stands for all the keys that are left.
   */
  run(model: Model, missing: Set<string>): AsyncIterable<{ records: Keyed[]; refused?: RefusedKey[] }>;
}

/** An experiment at work in one folder. */
export interface Work {
  /** Made lazily, and as often as asked for. */
  jobs(model: ModelInfo): Iterable<Job>;
  /** Saves what the folder holds besides records. It is called before any job runs. */
  begin?(): void;
  close?(): void;
}

export interface Experiment extends RunOpening {
  /** All that was asked for, for `run.json`. */
  settings: Record<string, unknown>;
  /** What there is to say of its input. */
  notices?: string[];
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

/** The separator is escaped, so that no part can run into its neighbour. */
export function keyOf(...parts: (string | number)[]): string {
  return parts.map((part) => `${part}`.replace(/[%|]/g, encodeURIComponent)).join('|');
}

type Identity = Pick<ModelInfo, 'model' | 'revision'> & { servedBy?: string };

/** A name for each model: its own, with the revision or the server's name for it where a run has two under one name. */
export function modelLabels(models: Iterable<Identity>): (of: Identity) => string {
  const byName = groupBy(models, ({ model }) => model);
  const hasSeveral = (field: 'revision' | 'servedBy'): Set<string> =>
    new Set(
      [...byName].flatMap(([name, same]) => (unique(same.flatMap((each) => each[field] ?? [])).length > 1 ? name : [])),
    );
  const [revised, served] = [hasSeveral('revision'), hasSeveral('servedBy')];
  return ({ model, revision, servedBy }) => {
    if (served.has(model) && servedBy) return `${model} (${servedBy})`;
    return revised.has(model) ? `${model}@${revision.slice(0, 8)}` : model;
  };
}
