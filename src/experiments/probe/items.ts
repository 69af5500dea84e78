/** The probe on a user's own items. */

import { conditionsIn } from '../../../harnesses/needs.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { questionsOf } from '../../arena/gain.ts';
import { checkLayout } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { writeWhole } from '../../core/files.ts';
import { chunks, sum, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import type { ScoringModel } from '../../models/model.ts';
import { asLines, readLog } from '../../store/log-file.ts';
import { fieldsPath, keyedSchema } from '../../store/run-folder.ts';
import type { Plan } from '../plan.ts';
import {
  AddedTracker,
  checkAdded,
  describeConditions,
  type ProbeOptions,
  probeBasis,
  type QuestionName,
} from './common.ts';
import { withDoses } from './curves.ts';
import { type Item, splitFields } from './item-file.ts';
import { itemScene } from './item-scene.ts';
import { PoolFile } from './pool-file.ts';
import { OWN_ITEMS, type PoolEntry } from './records.ts';
import { type ItemInfo, lacking, recordKey, type Scene, scoreScenes } from './scene.ts';

/** Items that go to the engine together. */
const BATCH = 4;

interface PlannedItem {
  item: Item;
  about: ItemInfo;
  questions: QuestionName[];
}

function poolEntry(item: Item): PoolEntry {
  const scene = itemScene(item, 'chat');
  const { format, notation, ...about } = scene.about;
  const inPrefix = item.prefix_actions?.includes(item.failed_action) ?? false;
  const { known } = splitFields(item);
  return { key: item.item_id, ...known, ...about, failed: item.failed_action, inPrefix, lacks: lacking(scene) };
}

/** No score depends on these fields, so the latest file's replace the earlier ones. */
function saveOtherFields(folder: string, items: Item[]): void {
  const lines = new Map<string, object>(
    Array.from(readLog(fieldsPath(folder), keyedSchema.loose()), (line) => [line.key, line]),
  );
  for (const item of items) {
    const { others } = splitFields(item);
    if (Object.keys(others).length > 0) lines.set(item.item_id, { key: item.item_id, fields: others });
  }
  if (lines.size > 0) writeWhole(fieldsPath(folder), asLines([...lines.values()]));
}

export async function itemProbe(items: Item[], options: ProbeOptions): Promise<Plan> {
  const { formats, wording, added, curves } = options;
  checkAdded(options, true);
  for (const format of formats) checkLayout(format, 'for --items');
  if (curves?.includes('distance'))
    throw new InputError('The distance curve plays on after the failure, so it needs a game and not --items.');
  const conditions = [...conditionsIn('chat', options.conditions), ...added];
  const sceneOf = (item: Item, format: string): Promise<Scene> => withDoses(itemScene(item, format, wording), curves);
  const tracker = new AddedTracker(added);
  const batches: PlannedItem[][] = [];
  for (const batch of chunks(items, BATCH)) {
    const planned: PlannedItem[] = [];
    for (const format of formats) {
      for (const item of batch) {
        const scene = await sceneOf(item, format);
        await tracker.questionsOn(scene);
        const questions = (await questionsOf(scene, conditions)).map(({ condition, candidate }) => ({
          condition,
          candidate,
        }));
        planned.push({ item, about: scene.about, questions });
      }
    }
    batches.push(planned);
  }
  const records = sum(batches.flat().map(({ questions }) => questions.length));
  const skips = conditions.flatMap(({ name }) => {
    const without = batches.flat().filter(({ questions }) => !questions.some(({ condition }) => condition === name));
    const count = unique(without.map(({ item }) => item)).length;
    return count > 0 ? [`${name} is skipped on ${plural(count, 'item')}, for lack of its fields`] : [];
  });
  const basis = await probeBasis(
    options,
    formats.map((format) => itemScene(items[0], format, wording)),
  );
  return {
    ...basis,
    notices: tracker.notices(),
    settings: { ...basis.settings, items: items.length },
    fixed: { items: OWN_ITEMS, ...(added.length > 0 && options.catalog.pluginHashes) },
    wording: Object.assign({}, ...formats.map((format) => wordingFor([], format, wording))),
    size: () => ({ records, tokens: 40 * records }),
    describe: () => [
      `${plural(items.length, 'item')}; formats: ${formats.join(', ')}`,
      describeConditions(options),
      ...skips,
      `${plural(records, 'record')} for each model`,
    ],
    open(folder) {
      const file = new PoolFile(folder, items.map(poolEntry));
      return {
        *jobs(info) {
          for (const [caseNumber, batch] of batches.entries()) {
            yield {
              caseNumber,
              keys: batch.flatMap(({ about, questions }) =>
                questions.map((question) => recordKey(info, about, question)),
              ),
              async *run(model, missing) {
                const scenes: Scene[] = [];
                for (const { item, about } of batch) scenes.push(await sceneOf(item, about.format));
                yield await scoreScenes(model as ScoringModel, scenes, conditions, missing);
              },
            };
          }
        },
        begin() {
          file.begin();
          saveOtherFields(folder, items);
        },
        close: () => file.close(),
      };
    },
  };
}
