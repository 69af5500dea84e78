import { plural } from '../../core/text.ts';
import type { Experiment } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import { analyseRouting, type RoutingSummary } from './analysis.ts';
import { routingFindings, routingVerdicts } from './findings.ts';
import { measures } from './measures.ts';
import { routingOptions } from './options.ts';
import { planRouting } from './plan.ts';
import { routingRows, type Trials } from './rows.ts';
import { leadingGap, rankedStrata, routingTables } from './tables.ts';
import { prepareWatch } from './watch.ts';

export const routingExperiment: Experiment<typeof routingOptions, RoutingSummary, Trials> = {
  name: 'routing',
  title: 'Routing',
  description: 'test whether a model reads the reward labels in its memory, by flipping them',
  options: routingOptions,
  cacheTokens: 16_384,
  clusterNoun: 'seeds or runs',
  plan: planRouting,
  analyse: analyseRouting,
  rows: routingRows,
  headline: (runs, model) =>
    headlineOf(
      routingRows(runs),
      model,
      measures.gap,
      ({ experiment }) => `accuracy with true labels less flipped ones (${experiment})`,
    ),
  size: ({ trials }) => plural(trials, 'trial'),
  findings: routingFindings,
  lead: (found) => rankedStrata(found).map(leadingGap)[0],
  tables: routingTables,
  closing: routingVerdicts,
  watch: { help: 'watch one online run, true beside flipped', ignores: ['labels', 'memory'], prepare: prepareWatch },
};
