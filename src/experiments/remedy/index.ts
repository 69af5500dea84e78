import { plural } from '../../core/text.ts';
import type { Experiment } from '../experiment.ts';
import { analyseRemedy, type RemedySummary, remedyRows } from './analysis.ts';
import { remedyFindings, remedyListing } from './findings.ts';
import { remedyOptions } from './options.ts';
import { planRemedy } from './plan.ts';
import { remedyFigures, remedyTables } from './tables.ts';

export const remedyExperiment: Experiment<typeof remedyOptions, RemedySummary> = {
  name: 'remedy',
  title: 'The search for a remedy',
  description: 'find what stops this model repeating a failed move, and confirm it on fresh positions',
  options: remedyOptions,
  cacheTokens: 8192,
  clusterNoun: 'positions, seeds or tasks',
  plan: planRemedy,
  analyse: analyseRemedy,
  rows: remedyRows,
  headline(runs, model) {
    const best = analyseRemedy(runs).models.find((each) => each.model === model)?.bestWording;
    const estimate = best?.confirmed[best.testedBy];
    return estimate && { label: `the change in repeats under ${best.name}, on fresh cases`, unit: 'points', estimate };
  },
  size: ({ records }) => plural(records, 'record'),
  findings: remedyFindings,
  tables: remedyTables,
  figures: remedyFigures,
  listing: remedyListing,
  files: ({ models }) =>
    models
      .filter(({ unfinished }) => !unfinished)
      .flatMap(({ bestWording, bestConstrained }) => [bestWording ?? [], bestConstrained ?? []].flat())
      .map(({ file, variant }) => ({ path: file, text: variant })),
};
