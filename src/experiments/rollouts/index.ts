import { BUILT_IN } from '../../arena/catalog.ts';
import { plural } from '../../core/text.ts';
import type { Experiment } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import { analyseRollouts, type RolloutSummary } from './analysis.ts';
import { rolloutFindings } from './findings.ts';
import { measures } from './measures.ts';
import { planRollouts, rolloutOptions } from './plan.ts';
import { type Episodes, rolloutRows } from './rows.ts';
import { readableFirst, rolloutTables } from './tables.ts';

export const rolloutsExperiment: Experiment<typeof rolloutOptions, RolloutSummary, Episodes> = {
  name: 'rollouts',
  title: 'Free play',
  description: 'play many episodes under each harness, on the same seeds',
  options: rolloutOptions,
  cacheTokens: 16_384,
  clusterNoun: 'seeds of each game',
  plan: planRollouts,
  analyse: analyseRollouts,
  rows: rolloutRows,
  headline(runs, model) {
    const rows = rolloutRows(runs, BUILT_IN);
    const solved = headlineOf(rows, model, measures.solved, ({ harness }) => `tasks solved under ${harness}`);
    return solved ?? headlineOf(rows, model, measures.exactRepeat, ({ harness }) => `exact repeats under ${harness}`);
  },
  size: ({ episodes }) => plural(episodes, 'episode'),
  findings: rolloutFindings,
  lead(found) {
    const [first] = readableFirst(found);
    return first?.harnesses[first.baseline]?.[first.solvedByFamily ? 'solved' : 'exactRepeat'];
  },
  tables: rolloutTables,
};
