/** The options of `why`, and its jobs: heads are ranked on the first positions, and all else is measured on the rest. */
import { readWording } from '../../../harnesses/file.ts';
import { formatNames } from '../../../transcripts/formats.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { type Catalog, findGame, gameNames, knownIn, toolTasksIn } from '../../arena/catalog.ts';
import { GAME_NAMES, seedOption, wordingOption } from '../../arena/options.ts';
import { checkLayout } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { readInput } from '../../core/files.ts';
import { fingerprint } from '../../core/hash.ts';
import { range, unique } from '../../core/lists.ts';
import {
  choiceOption,
  fileOption,
  nameList,
  type OptionValues,
  option,
  wholeNumber,
  withDefault,
} from '../../core/options.ts';
import { notations } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import { checkPrompt, requireAbility, type ScoringModel } from '../../models/model.ts';
import { readLog } from '../../store/log-file.ts';
import { recordsPath } from '../../store/run-folder.ts';
import type { Planning } from '../experiment.ts';
import { keyOf } from '../keys.ts';
import type { Job, Plan } from '../plan.ts';
import { gameScene } from '../probe/game-scene.ts';
import { parseItems } from '../probe/item-file.ts';
import { itemScene } from '../probe/item-scene.ts';
import { decisions } from '../probe/positions.ts';
import type { Scene } from '../probe/scene.ts';
import { taskItems } from '../probe/task-items.ts';
import { RANDOM_WORDS, rankedHeads, scansOf, type WhyRecord, whyRecordSchema } from './records.ts';
import { failedMoveIn, randomWords, scanHeads, scoreItem } from './scoring.ts';

const count = wholeNumber(0, 10_000);

export const whyOptions = {
  game: option('names', `${GAME_NAMES} (default: all)`, nameList),
  notation: choiceOption('name', 'how a move is spelled (default: code)', notations),
  format: withDefault(choiceOption('name', 'how the context is laid out', formatNames), 'chat'),
  items: fileOption('your own items, as JSON Lines, in place of the games'),
  rank: withDefault(option('n', 'positions of each game on which every head is tried', count), 3),
  positions: withDefault(option('n', 'further ones, on which the parts and the top heads are measured', count), 10),
  words: withDefault(option('n', 'repeated lists of random words, which show the induction heads', count), 20),
  seed: seedOption,
  wording: wordingOption,
};
type Choices = OptionValues<typeof whyOptions>;

/** The probe's own, with a list for each game. `source` says which they are. */
async function scenesOf(
  choices: Choices,
  catalog: Catalog,
  wording?: Wording,
): Promise<{ lists: Scene[][]; source: string }> {
  const { game, notation = 'code', format, items: path, rank, positions, seed = 1 } = choices;
  const tasks = toolTasksIn(game, catalog);
  if (path !== undefined || tasks) {
    if (choices.notation || (path !== undefined && game))
      throw new InputError('--items and tool tasks take no --notation, and no other --game.');
    checkLayout(format, 'for --items');
    const items = tasks
      ? taskItems(tasks, seed, rank + positions, { wording, catalog })
      : parseItems(await readInput(`${path}`, 'items'), `${path}`);
    return {
      lists: [items.map((item) => itemScene(item, format, wording))],
      source: tasks?.name ?? fingerprint(items),
    };
  }
  const names = game ?? gameNames(catalog);
  const lists: Scene[][] = [];
  for (const name of names) {
    checkLayout(format, name);
    const scenes = decisions(findGame(name, catalog), seed, rank + positions).map((decision) =>
      gameScene({ decision, format, notation }, 'perturbed', decision.failed.perturbed, { wording }),
    );
    lists.push(await Promise.all(scenes));
  }
  return { lists, source: names.toSorted().join(', ') };
}

/** Items of one position, or of one of a user's tasks, stay on one side. */
function atPositions(lists: Scene[][], from: number, to: number): Scene[] {
  return lists.flatMap((scenes) => {
    const chosen = new Set(unique(scenes.map(({ about }) => about.position)).slice(from, to));
    return scenes.filter(({ about }) => chosen.has(about.position));
  });
}

type About = Pick<WhyRecord, 'game' | 'notation' | 'item' | 'position'>;

/** A job of one record. */
function jobOf(
  { model, revision }: ModelInfo,
  { game, notation, item, position }: About,
  measure: (model: ScoringModel) => Promise<object>,
): Job {
  const key = keyOf(model, revision, game, notation, item);
  return {
    keys: [key],
    async *run(loaded) {
      yield {
        records: [{ key, model, revision, game, notation, item, position, ...(await measure(loaded as ScoringModel)) }],
      };
    },
  };
}

export async function planWhy(choices: Choices, { catalog, models = [] }: Planning): Promise<Plan> {
  const { notation = 'code', format, rank, positions, words, seed = 1 } = choices;
  for (const name of models) requireAbility('hide', name, backendOf(name).can, 'The experiment why');
  const { lists, source } = await scenesOf(choices, catalog, readWording(choices.wording, knownIn(catalog)));
  const ranking = atPositions(lists, 0, rank);
  const measured = atPositions(lists, rank, rank + positions);
  if (positions > 0 && measured.length === 0)
    throw new InputError(
      `No item is left to measure once ${plural(rank, 'task')} have ranked the heads. Give more items, or a smaller --rank.`,
    );
  const scenes = [...ranking, ...measured];
  const records = scenes.length + words;
  if (records === 0) throw new InputError('There is nothing to do: --rank, --positions and --words are all 0.');
  const sample = scenes.length > 0 ? failedMoveIn(scenes[0]) : randomWords(seed, 0);

  function* jobs(folder: string, info: ModelInfo): Generator<Job> {
    // These have no case number, so every shard does them all and comes to the same heads. A local model's jobs run in order.
    for (const scene of ranking)
      yield jobOf(info, scene.about, async (model) => ({
        kind: 'scan',
        ...(await scanHeads(model, failedMoveIn(scene), 'alone')),
      }));
    for (const [caseNumber, scene] of measured.entries()) {
      const measure = async (model: ScoringModel): Promise<object> => {
        const own = [...readLog(recordsPath(folder), whyRecordSchema)].filter(({ key }) =>
          key.startsWith(keyOf(info.model, info.revision, '')),
        );
        const ranked = rankedHeads(scansOf(own, 'moves')).map(({ head }) => head);
        return { kind: 'item', scores: await scoreItem(model, scene, ranked, seed) };
      };
      yield { ...jobOf(info, scene.about, measure), caseNumber };
    }
    for (const caseNumber of range(words)) {
      const item = `list-${caseNumber + 1}`;
      const measure = async (model: ScoringModel): Promise<object> => ({
        kind: 'scan',
        ...(await scanHeads(model, randomWords(seed, caseNumber), 'last')),
      });
      yield { ...jobOf(info, { game: RANDOM_WORDS, notation: 'text', item, position: item }, measure), caseNumber };
    }
  }

  return {
    kind: 'why',
    seed,
    unit: 'records',
    // The heads that a folder's items confirm depend on all of these.
    fixed: { items: source, format, notation, rank, seed, ...catalog.pluginHashes },
    wording: Object.assign({}, ...lists.map(([first]) => first?.wording)),
    settings: { items: source, format, notation, rank, positions, words, seed },
    size: () => ({ records, tokens: 1500 * scenes.length + 500 * words }),
    describe: () => [
      `every head on ${plural(ranking.length, 'item')}, and on ${plural(words, 'list')} of random words`,
      `the parts, the top heads and random heads on ${plural(measured.length, 'other item')}`,
      `${plural(records, 'record')} for each model`,
    ],
    check(model) {
      requireAbility('hide', model.info.model, model.can, 'The experiment why');
      checkPrompt(model, sample.prompt);
    },
    samples: () => [
      { format, requests: [{ ...sample, hide: sample.hide.map((hide) => ({ ...hide, heads: [[0, 0]] })) }] },
    ],
    open: (folder) => ({ jobs: (info) => jobs(folder, info) }),
  };
}
