import { present } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { strongestFirst } from '../../report/verdicts.ts';
import type { Experiment } from '../experiment.ts';
import { analyseRemedy, type RemedySummary } from './analysis.ts';
import { remedyFindings, remedyListing } from './findings.ts';
import { remedyOptions } from './options.ts';
import { planRemedy } from './plan.ts';
import { remedyRows, type Searches } from './rows.ts';
import { leadingChange, remedyTables } from './tables.ts';

const TESTED: Record<string, string> = { solved: 'tasks solved', newCall: 'new calls' };

export const remedyExperiment: Experiment<typeof remedyOptions, RemedySummary, Searches> = {
  name: 'remedy',
  title: 'The search for a remedy',
  description:
    'find what stops this model repeating a failed move, or finishes more tool tasks, and confirm it on fresh cases',
  options: remedyOptions,
  cacheTokens: 8192,
  clusterNoun: 'positions, seeds or tasks',
  plan: planRemedy,
  analyse: analyseRemedy,
  rows: remedyRows,
  headline(runs, model) {
    const best = analyseRemedy(remedyRows(runs), runs).models.find((each) => each.model === model)?.bestWording;
    const estimate = best?.confirmed[best.testedBy];
    const what = (best && TESTED[best.testedBy]) ?? 'repeats';
    return estimate && { label: `the change in ${what} under ${best.name}, on fresh cases`, unit: 'points', estimate };
  },
  size: ({ records }) => plural(records, 'record'),
  findings: remedyFindings,
  lead: ({ models }) => strongestFirst(models, leadingChange).map(leadingChange)[0],
  tables: remedyTables,
  listing: remedyListing,
  files: ({ models }) =>
    models
      .filter(({ unfinished }) => !unfinished)
      .flatMap(({ bestWording, bestConstrained }) => present([bestWording, bestConstrained]))
      .map(({ file, variant }) => ({ path: file, text: variant })),
};
