/** The probe on a user's own items. */

import { conditionsIn } from '../../../harnesses/needs.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { questionsOf } from '../../arena/gain.ts';
import { checkLayout } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { writeWhole } from '../../core/files.ts';
import { chunks, sum, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { asLines, readLog } from '../../store/log-file.ts';
import { fieldsPath, keyedSchema } from '../../store/run-folder.ts';
import type { Plan } from '../plan.ts';
import { withRetry } from './again.ts';
import {
  AddedTracker,
  type Batch,
  checkAdded,
  describeConditions,
  nameOf,
  type ProbeOptions,
  probeBasis,
  probeWork,
} from './common.ts';
import { withDoses } from './curves.ts';
import { type Item, splitFields } from './item-file.ts';
import { itemScene } from './item-scene.ts';
import { OWN_ITEMS, type PoolEntry } from './records.ts';
import { lacking, type Scene } from './scene.ts';

/** Items that go to the engine together. */
const BATCH = 4;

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

/** With all that the options add to it. */
export async function sceneOfItem(item: Item, format: FormatName, options: ProbeOptions): Promise<Scene> {
  const scene = await withDoses(itemScene(item, format, options.wording), options.curves);
  return options.again ? withRetry(scene, item, options.wording) : scene;
}

export async function itemProbe(items: Item[], options: ProbeOptions): Promise<Plan> {
  const { formats, wording, added, curves } = options;
  checkAdded(options, true);
  for (const format of formats) checkLayout(format, 'for --items');
  if (curves?.includes('distance'))
    throw new InputError('The distance curve plays on after the failure, so it needs a game and not --items.');
  const conditions = [...conditionsIn('chat', options.conditions), ...added];
  function scenesOf(some: Item[]): Promise<Scene[]> {
    return Promise.all(formats.flatMap((format) => some.map((item) => sceneOfItem(item, format, options))));
  }
  const tracker = new AddedTracker(added);
  const batches: Batch[] = [];
  for (const [caseNumber, some] of chunks(items, BATCH).entries()) {
    const asked: Batch['asked'] = [];
    for (const scene of await scenesOf(some)) {
      await tracker.questionsOn(scene);
      const questions = await questionsOf(scene, conditions);
      asked.push({ about: scene.about, questions: questions.map(nameOf) });
    }
    batches.push({ caseNumber, asked, conditions, scenes: () => scenesOf(some) });
  }
  const allAsked = batches.flatMap(({ asked }) => asked);
  const records = sum(allAsked.map(({ questions }) => questions.length));
  const skips = conditions.flatMap(({ name }) => {
    const without = allAsked.filter(({ questions }) => !questions.some(({ condition }) => condition === name));
    const count = unique(without.map(({ about }) => about.item)).length;
    return count > 0 ? [`${name} is skipped on ${plural(count, 'item')}, for lack of its fields`] : [];
  });
  const firsts = formats.map((format) => itemScene(items[0], format, wording));
  const basis = await probeBasis(options, [], firsts);
  return {
    ...basis,
    notices: tracker.notices(),
    settings: { ...basis.settings, items: items.length },
    fixed: { items: OWN_ITEMS, ...(added.length > 0 && options.catalog.pluginHashes) },
    size: () => ({ records, tokens: 40 * records }),
    describe: () => [
      `${plural(items.length, 'item')}; formats: ${formats.join(', ')}`,
      describeConditions(options),
      ...skips,
      `${plural(records, 'record')} for each model`,
    ],
    open(folder) {
      const work = probeWork(folder, items.map(poolEntry), batches);
      function begin(): void {
        work.begin?.();
        saveOtherFields(folder, items);
      }
      return { ...work, begin };
    },
  };
}
