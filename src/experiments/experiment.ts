/** What every batch experiment is: keyed work that can be planned without a model, and done in any number of goes. */
import type { ModelInfo } from '../core/events.ts';
import type { Model, ScoreRequest } from '../models/model.ts';
import type { Keyed, RunOpening } from '../store/run-folder.ts';

export interface Job {
  keys: string[];
  /** The number of its position or seed, by which a run is split into shards. */
  part: number;
  /** Gives records for the `missing` keys, and for no others. Each batch is saved before the next is made. */
  run(model: Model, missing: Set<string>): AsyncIterable<Keyed[]>;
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

/** A name for each model: its own, with the revision where a run has two of it. */
export function modelLabels(
  models: Iterable<Pick<ModelInfo, 'model' | 'revision'>>,
): (of: Pick<ModelInfo, 'model' | 'revision'>) => string {
  const revisions = new Map<string, Set<string>>();
  for (const { model, revision } of models) revisions.set(model, (revisions.get(model) ?? new Set()).add(revision));
  return ({ model, revision }) => ((revisions.get(model)?.size ?? 0) > 1 ? `${model}@${revision.slice(0, 8)}` : model);
}
