import { readWording } from '../../../harnesses/file.ts';
import { conditionNames } from '../../../harnesses/listed.ts';
import { gameNames, knownIn, toolTasksIn } from '../../arena/catalog.ts';
import { chosenHarnesses } from '../../arena/harness-options.ts';
import { InputError } from '../../core/errors.ts';
import { unique } from '../../core/lists.ts';
import type { OptionValues } from '../../core/options.ts';
import { notations } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { readItems } from '../audit/read-items.ts';
import { type Experiment, fixedHarnesses, type Planning } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import type { Plan } from '../plan.ts';
import { analyseProbe, type ProbeSummary } from './analysis.ts';
import type { ProbeOptions } from './common.ts';
import { probeFindings } from './findings.ts';
import { gameProbe } from './games.ts';
import { itemProbe } from './items.ts';
import { gains } from './measures.ts';
import { chosenConditions, probeOptions } from './options.ts';
import { type Items, probeRows } from './rows.ts';
import { probeTables } from './tables.ts';
import { taskItems } from './task-items.ts';

async function planOf(
  options: OptionValues<typeof probeOptions>,
  common: ProbeOptions,
  notify: Planning['notify'],
): Promise<Plan> {
  const { game, notation, source, items, positions } = options;
  if (items !== undefined) {
    if (game ?? notation ?? source) throw new InputError('--items takes no --game, --notation or --source.');
    return itemProbe((await readItems(items, common, notify)).slice(0, positions), common);
  }
  const tasks = toolTasksIn(game, common.catalog);
  if (tasks) {
    if (notation ?? source) throw new InputError('Tool tasks take no --notation or --source.');
    const plan = await itemProbe(taskItems(tasks, common.seed, positions ?? 40, common), common);
    return { ...plan, fixed: { ...plan.fixed, ...common.catalog.pluginHashes } };
  }
  return gameProbe({
    ...common,
    games: game ?? gameNames(common.catalog),
    notations: notation ?? [...notations],
    sources: source ?? ['perturbed'],
    positions: positions ?? 40,
  });
}

export const probeExperiment: Experiment<typeof probeOptions, ProbeSummary, Items> = {
  name: 'probe',
  title: 'The probe',
  description: 'score a failed move before and after each kind of trace',
  options: probeOptions,
  needsScores: true,
  cacheTokens: 2048,
  clusterNoun: 'positions or tasks',
  async plan(options, { catalog, notify }) {
    const { conditions = conditionNames, harness = [], variant, curves, items } = options;
    const { names, own } = chosenHarnesses({ harness: unique([...conditions, ...harness]), variant }, [], catalog);
    const common = {
      formats: options.format,
      ...chosenConditions(names, own, {
        catalog,
        curves,
        onItems: items !== undefined || toolTasksIn(options.game, catalog) !== undefined,
      }),
      again: options.again,
      seed: options.seed ?? 1,
      wording: readWording(options.wording, knownIn(catalog)),
      catalog,
    };
    const plan = await planOf(options, common, notify);
    return { ...plan, staged: options.ladder, fixed: { ...plan.fixed, ...fixedHarnesses(own, common.added) } };
  },
  analyse: analyseProbe,
  rows: probeRows,
  headline: (runs, model) =>
    headlineOf(probeRows(runs), model, gains.gain, () => 'G, which is below zero if the trace backfires'),
  size: ({ records }) => plural(records, 'record'),
  findings: probeFindings,
  lead: ({ strata }) => strata[0]?.pooled.gain,
  tables: probeTables,
};
