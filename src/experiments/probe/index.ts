import { gameNames } from '../../arena/catalog.ts';
import { readVariants, readWording } from '../../arena/wording-files.ts';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import type { OptionValues } from '../../core/options.ts';
import { notations } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { type Experiment, fixedVariants, type Planning, wantsClassic } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import type { Plan } from '../plan.ts';
import { analyseProbe, type ProbeSummary } from './analysis.ts';
import type { ProbeOptions } from './common.ts';
import { probeFigures } from './figures.ts';
import { probeFindings } from './findings.ts';
import { gameProbe } from './games.ts';
import { parseItems } from './item-file.ts';
import { itemProbe } from './items.ts';
import { chosenConditions, probeOptions } from './options.ts';
import { probeRows } from './rows.ts';
import { probeTables } from './tables.ts';

async function planOf(
  options: OptionValues<typeof probeOptions>,
  common: ProbeOptions,
  planning: Planning,
): Promise<Plan> {
  const { game, notation, source, items, positions } = options;
  if (items !== undefined) {
    if (game ?? notation ?? source) throw new InputError('--items takes no --game, --notation or --source.');
    return itemProbe(parseItems(await readInput(items, 'items'), items).slice(0, positions), common);
  }
  return gameProbe({
    ...common,
    games: game ?? gameNames(common.catalog),
    notations: notation ?? [...notations],
    sources: source ?? ['perturbed'],
    positions: positions ?? 40,
    pool: wantsClassic(options.classic, planning) ? 'classic' : 'balanced',
  });
}

export const probeExperiment: Experiment<typeof probeOptions, ProbeSummary> = {
  name: 'probe',
  title: 'The probe',
  description: 'score a failed move before and after each kind of record',
  options: probeOptions,
  needsScores: true,
  cacheTokens: 2048,
  clusterNoun: 'positions or tasks',
  async plan(options, planning) {
    const { catalog } = planning;
    const variants = await readVariants(options.variant, catalog);
    const common = {
      formats: options.format,
      ...chosenConditions(options, variants, catalog),
      seed: options.seed ?? 1,
      wording: await readWording(options.wording, catalog),
      catalog,
    };
    const plan = await planOf(options, common, planning);
    return { ...plan, staged: options.ladder, fixed: { ...plan.fixed, ...fixedVariants(variants) } };
  },
  analyse: analyseProbe,
  rows: probeRows,
  headline: (runs, model) =>
    headlineOf(probeRows(runs), model, 'gain', () => 'G, which is below zero if the record backfires'),
  size: ({ records }) => plural(records, 'record'),
  findings: probeFindings,
  tables: probeTables,
  figures: probeFigures,
};
