/** The search on tool tasks. It is by free play alone, so it is the same for a local model and for a chat API. */

import { familyOf, isHeldOut } from '../../../games/tools/rules.ts';
import type { ToolEnvironment } from '../../../games/tools/task.ts';
import { readWording } from '../../../harnesses/file.ts';
import { constrainsDecoder, type Harness } from '../../../harnesses/harness.ts';
import { findHarness } from '../../../harnesses/index.ts';
import { taskRemedyNames } from '../../../harnesses/remedies.ts';
import { knownIn } from '../../arena/catalog.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { startEpisode } from '../../arena/episode.ts';
import { playerOf, setUp } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { harnessData } from '../../core/harness.ts';
import { range } from '../../core/lists.ts';
import type { Settings } from '../../core/settings.ts';
import { listInWords, plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import type { Planning } from '../experiment.ts';
import type { Plan } from '../plan.ts';
import { itemScene } from '../probe/item-scene.ts';
import { taskItem } from '../probe/task-items.ts';
import { sampleOf } from '../rollouts/plan.ts';
import { exampleOf } from './cases.ts';
import { chosenRemedies, type RemedyChoices } from './options.ts';
import { choosing, confirming, FRESH_SEEDS_AFTER, inSequence, mostReplies, SEARCH, type Search } from './stages.ts';
import { describeSearch, planOf, type SearchSubject } from './work.ts';

/** `first`, `second` and `fresh` are tasks for each family. */
const FULL = {
  remedies: taskRemedyNames.length,
  first: 1,
  survivors: 5,
  second: 2,
  finalists: 2,
  fresh: 4,
  maxTurns: 8,
};
const QUICK = { remedies: 7, first: 1, survivors: 1, second: 0, finalists: 1, fresh: 2, maxTurns: 6 };

function searchOf(environment: ToolEnvironment, remedies: Harness[], choices: RemedyChoices): Search {
  const { quick, seed = 1, episodes, maxTurns } = choices;
  const sizes = quick ? QUICK : FULL;
  const families = environment.families.length;
  const seedsFrom = (first: number, each: number): number[] => range(each * families).map((offset) => first + offset);
  const chosenOn = seedsFrom(seed, sizes.first + sizes.second).filter(
    (each) => !isHeldOut(environment, familyOf(environment, each)),
  );
  const confirmedOn = seedsFrom(seed + FRESH_SEEDS_AFTER, episodes ?? sizes.fresh);
  const first = (chosenOn.length * sizes.first) / (sizes.first + sizes.second);
  const stages = inSequence([
    choosing('first-tasks', 'play', first, { wordings: sizes.survivors, forEachDecoder: sizes.finalists }),
    choosing('second-tasks', 'play', chosenOn.length - first, { wordings: sizes.finalists, forEachDecoder: 1 }),
    confirming('fresh-tasks', 'play', confirmedOn.length),
  ]);
  return {
    candidates: remedies.map(({ name }) => name),
    stages,
    maxTurns: maxTurns ?? sizes.maxTurns,
    seeds: { chosenOn, confirmedOn },
    heldOut: environment.families.filter((family) => isHeldOut(environment, family)).map(({ name }) => name),
  };
}

/** All the models of a folder try the same remedies, so one that any of them cannot obey is left out. */
function usualRemedies({ quick }: RemedyChoices, { models = [], notify }: Planning): string[] {
  const abilities = models.map((model) => backendOf(model).can);
  const isObeyed = (name: string): boolean => {
    const remedy = findHarness(name);
    return abilities.every(
      (can) => (can.constrain || !constrainsDecoder(remedy)) && (can.requireCall || !remedy.mustCall),
    );
  };
  const { remedies: count } = quick ? QUICK : FULL;
  const leftOut = taskRemedyNames.slice(0, count).filter((name) => !isObeyed(name));
  if (leftOut.length > 0) notify(`Left out, since a model's API cannot carry them out: ${listInWords(leftOut)}.`);
  return taskRemedyNames.filter(isObeyed).slice(0, count);
}

export function planOnTasks(environment: ToolEnvironment, choices: RemedyChoices, planning: Planning): Plan {
  const { catalog, maxCalls } = planning;
  const { notation, format, temperature } = choices;
  if (choices.positions !== undefined)
    throw new InputError('Tool tasks are played, so they take --episodes and no --positions.');
  const remedies = chosenRemedies(choices, choices.candidates ? [] : usualRemedies(choices, planning), 'call', catalog);
  const wording = readWording(choices.wording, knownIn(catalog));
  const settings = withDefaults({ game: environment.name, notation, format, temperature, wording }, catalog);
  const under = (remedy: Harness): Settings => ({ ...settings, variants: [harnessData(remedy)] });
  for (const remedy of remedies) playerOf(under(remedy), remedy.name, catalog);
  const search = searchOf(environment, remedies, choices);
  if (maxCalls !== undefined && mostReplies(search) > maxCalls)
    planning.notify(`This search may take ${mostReplies(search)} calls, so --max-calls may stop it before its answer.`);

  const { chosenOn, confirmedOn } = search.seeds;
  const subject: SearchSubject = {
    catalog,
    remedies,
    searchFor: () => search,
    startAt: (purpose, number) => ({ ...settings, seed: (purpose === 'choose' ? chosenOn : confirmedOn)[number] }),
    exampleOf(remedy) {
      const items = chosenOn.flatMap(
        (seed) => taskItem(environment, seed, { wording: { ...wording, ...remedy.wording }, catalog }) ?? [],
      );
      return exampleOf(
        remedy,
        items.map((item) => itemScene(item, 'chat')),
      );
    },
  };
  const plan = planOf(subject, search, choices);
  const asked = { games: environment.name, notation: settings.notation, temperature: settings.temperature };
  return {
    ...plan,
    settings: { ...plan.settings, ...asked },
    fixed: { items: 'tool tasks', ...asked, ...plan.fixed, [SEARCH]: JSON.stringify(search) },
    wording: setUp(settings, catalog).wording,
    describe: () => [
      ...describeSearch(search),
      `held out of the choice: ${search.heldOut?.join(', ') || 'no family'}`,
      `at most ${plural(plan.size().records, 'record')} and ${mostReplies(search)} replies for each model`,
    ],
    check(model) {
      for (const remedy of remedies)
        startEpisode(model, { settings: under(remedy), harnesses: [remedy.name], catalog });
    },
    samples: () => [{ format: settings.format, requests: sampleOf(settings, catalog) }],
  };
}
