import { unique } from '../core/lists.ts';
import type { Manifest, RunKind } from '../store/manifest.ts';
import { gapsIn } from './gaps.ts';
import { analyseProbe, type ProbeSummary } from './probe/analysis.ts';
import { gatherPairs, type Pair } from './probe/pairs.ts';
import { probeRecordSchema } from './probe/records.ts';
import { analyseRollouts, type RolloutSummary } from './rollouts/analysis.ts';
import { analyseRouting, type RoutingSummary } from './routing/analysis.ts';
import { findRuns, groupRuns, recordsOf, type StoredRun } from './runs.ts';

type Analysis = ProbeSummary | RolloutSummary | RoutingSummary;
export type Summary = Analysis & { folders: string[]; part?: string; history: Manifest['history']; warnings: string[] };

const analyses: Record<RunKind, (runs: StoredRun[]) => Analysis> = {
  probe: analyseProbe,
  rollouts: analyseRollouts,
  routing: analyseRouting,
};

/** One summary for each set of runs that can be analysed together. */
export function summarize(folders: string[]): Summary[] {
  return groupRuns(unique(folders).flatMap(findRuns)).map((runs) => ({
    ...analyses[runs[0].manifest.kind](runs),
    folders: runs.map(({ folder }) => folder),
    part: runs[0].part,
    history: runs.flatMap(({ manifest }) => manifest.history),
    warnings: gapsIn(runs),
  }));
}

/** The single pairs behind a probe's summary, for plotting. */
export function pairsOf({ folders }: Summary): Pair[] {
  return gatherPairs(recordsOf(folders.flatMap(findRuns), probeRecordSchema)).pairs;
}
