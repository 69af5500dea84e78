/** What run folders hold, as the JSON summary gives it. */

import { BUILT_IN, type Catalog } from '../arena/catalog.ts';
import { findByName } from '../core/errors.ts';
import { unique } from '../core/lists.ts';
import { MOST_FINDINGS } from '../report/report.ts';
import type { Manifest } from '../store/manifest.ts';
import type { RefusedKey } from '../store/run-folder.ts';
import type { CallTotals } from './calls.ts';
import type { Experiment, Rows } from './experiment.ts';
import { gapsIn, refusedKeys } from './gaps.ts';
import { experiments } from './index.ts';
import { findRuns, groupRuns, type StoredRun } from './runs.ts';
import type { ServedNames } from './served.ts';
import { firstReleaseWarnings, noticesIn, refusalWarnings } from './warnings.ts';

export interface Summary {
  kind: string;
  calls?: CallTotals;
  warnings: string[];
  findings: string[];
  folders: string[];
  part?: string;
  history: Manifest['history'];
  /** The names that servers gave each `--model` in their replies. */
  served: ServedNames;
  refused: RefusedKey[];
  /** What it was worked out from. The JSON leaves them out. */
  rows: Rows;
}

export function experimentOf({ kind }: { kind: string }): Experiment {
  return findByName('experiment', experiments, kind);
}

/** What a reader must know of any run before trusting its numbers. */
export function warningsOf(runs: StoredRun[], refused = refusedKeys(runs.map(({ folder }) => folder))): string[] {
  return [...gapsIn(runs), ...firstReleaseWarnings(runs), ...refusalWarnings(refused)];
}

/** One summary for each set of runs that can be analysed together. */
export function summarize(folders: string[], catalog: Catalog = BUILT_IN): Summary[] {
  return groupRuns(unique(folders).flatMap(findRuns)).map((runs) => {
    const experiment = experimentOf(runs[0].manifest);
    const rows = experiment.rows(runs, catalog);
    const analysis = experiment.analyse(rows, runs);
    const own = runs.map(({ folder }) => folder);
    const refused = refusedKeys(own);
    return {
      kind: experiment.name,
      ...analysis,
      calls: rows.calls,
      findings: experiment.findings(analysis).slice(0, MOST_FINDINGS),
      folders: own,
      part: runs[0].part,
      history: runs.flatMap(({ manifest }) => manifest.history),
      served: Object.assign({}, ...runs.map((run) => run.served)),
      refused,
      warnings: [...warningsOf(runs, refused), ...rows.warnings, ...noticesIn(runs)],
      rows,
    };
  });
}
