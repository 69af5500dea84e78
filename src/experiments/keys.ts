/** The keys of records, and the names that tell their models apart. */
import type { ModelInfo } from '../core/events.ts';
import { groupBy, unique } from '../core/lists.ts';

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
  const revised = hasSeveral('revision');
  const served = hasSeveral('servedBy');
  return ({ model, revision, servedBy }) => {
    if (served.has(model) && servedBy) return `${model} (${servedBy})`;
    return revised.has(model) ? `${model}@${revision.slice(0, 8)}` : model;
  };
}
