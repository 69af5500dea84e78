import { unique } from '../core/lists.ts';
import type { Manifest, RunKind } from '../store/manifest.ts';
import type { RefusedKey } from '../store/run-folder.ts';
import { gapsIn, refusedKeys } from './gaps.ts';
import { analyseProbe, type ProbeSummary } from './probe/analysis.ts';
import type { Pair } from './probe/pairs.ts';
import { readStrata } from './probe/strata.ts';
import { analyseRollouts, type RolloutSummary } from './rollouts/analysis.ts';
import { analyseRouting, type RoutingSummary } from './routing/analysis.ts';
import { findRuns, groupRuns, type StoredRun } from './runs.ts';
import type { ServedNames } from './served.ts';
import { firstReleaseWarnings, leakWarnings, noticesIn, refusalWarnings } from './warnings.ts';

type Analysis = ProbeSummary | RolloutSummary | RoutingSummary;
export type Summary = Analysis & {
  folders: string[];
  part?: string;
  history: Manifest['history'];
  /** The names that servers gave each `--model` in their replies. */
  served: ServedNames;
  refused: RefusedKey[];
};

const analyses: Record<RunKind, (runs: StoredRun[]) => Analysis> = {
  probe: analyseProbe,
  rollouts: analyseRollouts,
  routing: analyseRouting,
};

/** One summary for each set of runs that can be analysed together. */
export function summarize(folders: string[]): Summary[] {
  return groupRuns(unique(folders).flatMap(findRuns)).map((runs) => {
    const analysis = analyses[runs[0].manifest.kind](runs);
    const own = runs.map(({ folder }) => folder);
    const refused = refusedKeys(own);
    const served: ServedNames = Object.assign({}, ...runs.map((run) => run.served));
    return {
      ...analysis,
      folders: own,
      part: runs[0].part,
      history: runs.flatMap(({ manifest }) => manifest.history),
      served,
      refused,
      warnings: [
        ...gapsIn(runs),
        ...leakWarnings(runs),
        ...firstReleaseWarnings(runs),
        ...refusalWarnings(refused),
        ...analysis.warnings,
        ...noticesIn(runs),
      ],
    };
  });
}

/** The single pairs behind a probe's pooled figures, for plotting. */
export function pairsOf({ folders }: Summary): Pair[] {
  return readStrata(folders.flatMap(findRuns)).strata.flatMap(({ shared }) => shared);
}
