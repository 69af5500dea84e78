/** From the options of `remedy` to its plan: on the games, on tool tasks, or on a user's items. */

import { readWording } from '../../../harnesses/file.ts';
import { remedyNames } from '../../../harnesses/remedies.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { findGame, gameNames, knownIn, toolTasksIn } from '../../arena/catalog.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { startEpisode } from '../../arena/episode.ts';
import { playerOf } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { harnessData } from '../../core/harness.ts';
import { listInWords, plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import type { Abilities } from '../../models/model.ts';
import { readManifest } from '../../store/manifest.ts';
import type { Planning } from '../experiment.ts';
import type { Plan } from '../plan.ts';
import { sampleOf } from '../rollouts/plan.ts';
import { exampleOf, firstScene, gameFailures, startOf } from './cases.ts';
import { planOnItems } from './item-plan.ts';
import { chosenRemedies, type RemedyChoices } from './options.ts';
import { searchByPlay, searchWithScores } from './searches.ts';
import { mostReplies, SEARCH, SEARCH_BY_PLAY, type Search, searchSchema } from './stages.ts';
import { planOnTasks } from './task-plan.ts';
import { describeSearch, planOf, type SearchSubject } from './work.ts';

const canBeProbed = ({ score, constrain }: Abilities): boolean => score && constrain;

/** A folder keeps the size that its first `--max-calls` gave it, so that a higher cap goes on with the same search. */
function storedSearchByPlay({ folder }: Planning): Search | undefined {
  const stored = folder === undefined ? undefined : readManifest(folder)?.fixed[SEARCH_BY_PLAY];
  return typeof stored === 'string' ? searchSchema.parse(JSON.parse(stored)) : undefined;
}

async function planOnGames(choices: RemedyChoices, planning: Planning): Promise<Plan> {
  const { notation, format, seed, temperature, positions, episodes, maxTurns } = choices;
  const { catalog } = planning;
  const names = choices.game ?? gameNames(catalog);
  const games = names.map((name) => findGame(name, catalog));
  const remedies = chosenRemedies(choices, [...remedyNames], 'move', catalog);
  const wording = readWording(choices.wording, knownIn(catalog));
  const settings = withDefaults({ game: names[0], notation, format, seed, temperature, wording });
  for (const remedy of remedies) playerOf({ ...settings, variants: [harnessData(remedy)] }, remedy.name, catalog);

  const withScores = searchWithScores(remedies, choices, games.length, settings.seed);
  const unscored = planning.models?.filter((model) => !canBeProbed(backendOf(model).can));
  const calls = (planning.maxCalls ?? Number.POSITIVE_INFINITY) / (unscored?.length || 1);
  const byPlay = storedSearchByPlay(planning) ?? searchByPlay(remedies, choices, games.length, settings.seed, calls);
  // Where the models are not named, the plan must hold for either kind.
  const anyScored = !unscored || unscored.length !== planning.models?.length;
  const anyUnscored = !unscored || unscored.length > 0;
  if (anyUnscored && !anyScored && byPlay.candidates.length === 0)
    throw new InputError('Every remedy constrains the decoder, which this model does not allow.');
  if (unscored?.length && mostReplies(byPlay) > calls)
    planning.notify(`This search may take ${mostReplies(byPlay)} calls, so --max-calls may stop it before its answer.`);

  const subject: SearchSubject = {
    catalog,
    remedies,
    searchFor: (can) => (canBeProbed(can) ? withScores : byPlay),
    failuresAt: gameFailures(settings, games, withScores),
    startAt: (purpose, number) => startOf(settings, games, purpose, number),
    exampleOf: async (remedy) => exampleOf(remedy, [await firstScene(settings, games[0])]),
  };
  const plan = planOf(subject, anyScored ? withScores : byPlay, choices);
  const asked = { games: names.join(), notation: settings.notation, temperature: settings.temperature };
  return {
    ...plan,
    settings: { ...plan.settings, ...asked },
    fixed: {
      items: 'games',
      ...asked,
      positions: positions ?? null,
      episodes: episodes ?? null,
      'max-turns': maxTurns ?? null,
      ...plan.fixed,
      [SEARCH]: JSON.stringify(withScores),
      ...(anyUnscored && { [SEARCH_BY_PLAY]: JSON.stringify(byPlay) }),
    },
    wording: wordingFor(games, settings.format, wording),
    describe: () => [
      ...(anyScored ? describeSearch(withScores) : []),
      ...(unscored?.length
        ? [
            `For ${listInWords(unscored)}, by free play alone, in at most ${mostReplies(byPlay)} replies:`,
            ...describeSearch(byPlay),
          ]
        : []),
      `${names.join(', ')}; at most ${plural(plan.size().records, 'record')} for each model`,
    ],
    check(model) {
      startEpisode(model, { settings, harnesses: ['verbatim'], catalog });
    },
    samples: () => [{ format: settings.format, requests: sampleOf(settings, catalog) }],
  };
}

export async function planRemedy(choices: RemedyChoices, planning: Planning): Promise<Plan> {
  if (choices.items !== undefined) return planOnItems(choices.items, choices, planning);
  const tasks = toolTasksIn(choices.game, planning.catalog);
  return tasks ? planOnTasks(tasks, choices, planning) : planOnGames(choices, planning);
}
