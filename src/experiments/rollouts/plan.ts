/** Free play in batch: every harness on the same seeds, each episode saved. */

import { findFormat } from '../../../transcripts/formats.ts';
import { type Catalog, gameNames, toolTasksIn, usualHarnesses } from '../../arena/catalog.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { startEpisode } from '../../arena/episode.ts';
import { chosenHarnesses, harnessOption } from '../../arena/harness-options.ts';
import { afterGiven, openingMoves, submit } from '../../arena/match.ts';
import { chosenSettings, episodeOptions, GAME_NAMES, HARNESS_NAMES, impliedGame } from '../../arena/options.ts';
import { playerOf, setUp } from '../../arena/setup.ts';
import { range } from '../../core/lists.ts';
import {
  listOf,
  nameList,
  nonNegative,
  numbers,
  type OptionValues,
  option,
  switchOption,
  wholeNumber,
} from '../../core/options.ts';
import { notations as allNotations, type Settings } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoreRequest } from '../../models/model.ts';
import { fixedHarnesses, type Planning } from '../experiment.ts';
import { oneOrList, type Plan } from '../plan.ts';
import { episodeKey, episodePlayer } from './saved-episode.ts';

export const rolloutOptions = {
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
    ...option('names', 'how a move is spelled; one or more (default: code)', listOf(allNotations)),
    choices: allNotations,
  },
};

type RolloutChoices = OptionValues<typeof rolloutOptions>;

/** A call takes dozens of passes, each of which costs little more for a dozen episodes than for one. */
export const TASKS_TOGETHER = 12;

/** A move after the opening, and again after an unreadable reply. */
export function sampleOf(settings: Settings, catalog: Catalog): ScoreRequest[] {
  const setup = setUp(settings, catalog);
  const opened = afterGiven(setup, openingMoves(setup));
  const continuation = setup.dialect.write(setup.game?.moves[0] ?? 'help');
  return [opened, submit(setup, opened, setup.task ? 'help()' : '?')].map((match) => ({
    prompt: verbatimPrompt(setup, match),
    continuation,
  }));
}

/** The settings that an episode depends on, and that its key does not hold. */
function fixedOf(settings: Settings): Plan['fixed'] {
  const { format, opening, maxTurns, opponent, takeback, listLegal, think } = settings;
  // A format with its own words has other defaults than the rest, and may share their folder.
  const own = (name: string): string => (findFormat(format).fixedNotation ? `${name} (${format})` : name);
  return {
    [own('opening')]: opening,
    [own('max-turns')]: maxTurns,
    [own('think')]: think,
    [own('list-legal')]: listLegal,
    opponent,
    takeback,
    level: settings.level ?? null,
    [own('replies')]: settings.replies ?? 'strict',
  };
}

export async function planRollouts(options: RolloutChoices, { catalog, notify }: Planning): Promise<Plan> {
  const { notation: notations = ['code'], temperature: temperatures = [0], game: named, ...choices } = options;
  const { names: harnesses, own } = chosenHarnesses(choices, usualHarnesses(named ?? [], catalog), catalog);
  const chosen = chosenSettings(choices, own, notify, catalog);
  const only = impliedGame(chosen);
  const games = named ?? (only ? [only] : gameNames(catalog));
  const tasks = toolTasksIn(games, catalog);
  const episodes = options.episodes ?? tasks?.families.length ?? 10;
  const base = withDefaults({ ...chosen, game: games[0] }, catalog);
  const { format, seed, maxTurns } = base;
  const ways = notations.flatMap((notation) => temperatures.map((temperature) => ({ notation, temperature })));
  const firsts = games.flatMap((game) => ways.map((way) => ({ ...base, ...way, game })));
  const used = firsts.flatMap((settings) => harnesses.map((name) => playerOf(settings, name, catalog).harness));
  // Without takebacks no legal move can fail, so it does not matter which of them an ending offers.
  const fixedOwn = fixedHarnesses(base.variants ?? [], base.takeback ? used : []);
  const starts = range(episodes).flatMap((offset) => games.map((game) => ({ game, seed: seed + offset })));
  const records = starts.length * ways.length * harnesses.length;
  // Tool tasks have no opening, which also keeps them out of a folder of games.
  const fixed = { ...fixedOf(base), openings: tasks ? 'none: tool tasks' : 'forward' };
  const asked = { notation: oneOrList(notations), temperature: oneOrList(temperatures) };
  return {
    kind: 'rollouts',
    seed,
    unit: 'episodes',
    together: tasks ? Math.max(TASKS_TOGETHER, harnesses.length) : harnesses.length,
    settings: { games, harnesses, episodes, format, seed, ...asked, ...fixed },
    fixed: { ...fixed, ...fixedOwn, ...catalog.pluginHashes },
    wording: Object.assign({}, ...firsts.map((settings) => setUp(settings, catalog).wording)),
    size: () => ({ records, tokens: 600 * starts.length * ways.length + 30 * maxTurns * records }),
    describe: () => [
      `${games.join(', ')}; seeds ${seed} to ${seed + episodes - 1}; at most ${plural(maxTurns, 'turn')}`,
      `format: ${format}; notation: ${notations.join(', ')}; temperature: ${temperatures.join(', ')}; harnesses: ${harnesses.join(', ')}`,
      `${plural(records, 'episode')} for each model`,
    ],
    check(model) {
      for (const harness of harnesses) startEpisode(model, { settings: firsts[0], harnesses: [harness], catalog });
    },
    samples: () => [{ format, requests: sampleOf(firsts[0], catalog) }],
    open: (folder) => ({
      // A seed's harnesses play side by side, so they share both their passes and what their contexts have in common.
      *jobs(info) {
        const play = episodePlayer(folder, catalog, options.probabilities);
        for (const [caseNumber, start] of starts.entries()) {
          for (const way of ways) {
            const settings = { ...base, ...way, ...start };
            for (const harness of harnesses) {
              yield {
                caseNumber,
                keys: [episodeKey(info, settings, harness)],
                async *run(player) {
                  yield { records: [await play(player, settings, harness)] };
                },
              };
            }
          }
        }
      },
    }),
  };
}
