import { BUILT_IN, gameNames, toolTasksIn, usualHarnesses } from '../../arena/catalog.ts';
import { chosenHarnesses, harnessOption } from '../../arena/harness-options.ts';
import { chosenSettings, episodeOptions, GAME_NAMES, HARNESS_NAMES, impliedGame } from '../../arena/options.ts';
import { listOf, nameList, nonNegative, numbers, option, switchOption, wholeNumber } from '../../core/options.ts';
import { notations } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { Experiment } from '../experiment.ts';
import { headlineOf } from '../headline.ts';
import { analyseRollouts, type RolloutSummary } from './analysis.ts';
import { rolloutFindings } from './findings.ts';
import { measures } from './measures.ts';
import { rollouts } from './plan.ts';
import { type Episodes, rolloutRows } from './rows.ts';
import { rolloutTables } from './tables.ts';

const options = {
  game: option('names', `${GAME_NAMES} (default: all)`, nameList),
  harness: harnessOption(`${HARNESS_NAMES} (default: those eight)`),
  episodes: option(
    'n',
    'seeds for each game and harness (default: 10; tools: one of each family)',
    wholeNumber(1, 100_000),
  ),
  probabilities: switchOption("also save every move's probability and each gain, in the episodes played now; slower"),
  temperature: option(
    'list',
    'sample at each of these temperatures, seeded (default: 0, greedy)',
    numbers(nonNegative),
  ),
  ...episodeOptions,
  notation: {
    ...option('names', 'how a move is spelled; one or more (default: code)', listOf(notations)),
    choices: notations,
  },
};

export const rolloutsExperiment: Experiment<typeof options, RolloutSummary, Episodes> = {
  name: 'rollouts',
  title: 'Free play',
  description: 'play many episodes under each harness, on the same seeds',
  options,
  cacheTokens: 16_384,
  clusterNoun: 'seeds of each game',
  async plan({ game, harness, notation, temperature, episodes, probabilities, ...choices }, planning) {
    const { catalog } = planning;
    const usual = usualHarnesses(game ?? [], catalog);
    const { names, own } = chosenHarnesses({ harness, variant: choices.variant }, usual, catalog);
    const settings = chosenSettings(choices, own, planning.notify, catalog);
    const only = impliedGame(settings);
    return rollouts({
      settings,
      games: game ?? (only ? [only] : gameNames(catalog)),
      harnesses: names,
      notations: notation,
      temperatures: temperature,
      episodes: episodes ?? toolTasksIn(game, catalog)?.families.length ?? 10,
      probabilities,
      catalog,
    });
  },
  analyse: analyseRollouts,
  rows: rolloutRows,
  headline(runs, model) {
    const rows = rolloutRows(runs, BUILT_IN);
    const solved = headlineOf(rows, model, measures.solved, ({ harness }) => `tasks solved under ${harness}`);
    return solved ?? headlineOf(rows, model, measures.exactRepeat, ({ harness }) => `exact repeats under ${harness}`);
  },
  size: ({ episodes }) => plural(episodes, 'episode'),
  findings: rolloutFindings,
  tables: rolloutTables,
};
