import { plural } from '../../core/text.ts';
import type { Experiment } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import { analyseWhy, measures, type WhyRows, type WhySummary, whyRows } from './analysis.ts';
import { planWhy, whyOptions } from './plan.ts';
import { whyFindings, whyTables } from './report.ts';

export const whyExperiment: Experiment<typeof whyOptions, WhySummary, WhyRows> = {
  name: 'why',
  title: 'Hiding from attention',
  description: 'find the parts of the context, and the heads, that make a failed move likely',
  options: whyOptions,
  cacheTokens: 4096,
  clusterNoun: 'positions or tasks',
  plan: planWhy,
  rows: whyRows,
  analyse: analyseWhy,
  headline: (runs, model) =>
    headlineOf(whyRows(runs), model, measures.change, () => 'what hiding the failed move does to it'),
  size: ({ records }) => plural(records, 'record'),
  findings: whyFindings,
  lead: ({ models }) => models[0]?.hidden.move?.change,
  tables: whyTables,
};
