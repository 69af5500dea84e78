/** The probe on a user's own items, in the tool-call study's layout. */

import { z } from 'zod';
import { conditionsIn } from '../../../transcripts/conditions.ts';
import { exchange, leadOf, render } from '../../../transcripts/transcript.ts';
import { say, wordingFor } from '../../../transcripts/wording.ts';
import { questionsOf } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import { parseJsonLines } from '../../core/files.ts';
import { chunks, sum } from '../../core/lists.ts';
import type { Format } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { Experiment } from '../experiment.ts';
import { type ProbeOptions, probeBasis } from './common.ts';
import { PoolFile } from './pool-file.ts';
import { OWN_ITEMS, type PoolEntry } from './records.ts';
import { lacking, recordKey, type Scene, scoreScenes } from './scene.ts';

const id = z.union([z.string().min(1), z.number().transform(String)], 'give an id, as text or a number');
/** Tables that are exported to JSON write a missing field as null or as empty text. */
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
const text = optional(z.string());
const texts = optional(z.array(z.string()));

const itemSchema = z
  .object({
    item_id: id,
    task_id: optional(id),
    system_prompt: text,
    goal: z.string(),
    prefix_actions: texts,
    prefix_observations: texts,
    failed_action: z.string().min(1, 'it is empty, so there is nothing to score'),
    gold_action: text,
    obs_fail: z.string(),
    obs_neutral: text,
    obs_success: text,
    obs_fail_echo: text,
    distractors: texts,
    obs_fail_other: text,
    abstract: text,
  })
  .refine(
    (item) => (item.prefix_actions ?? []).length === (item.prefix_observations ?? []).length,
    '"prefix_actions" and "prefix_observations" differ in length',
  );
export type Item = z.infer<typeof itemSchema>;

/** Items that go to the engine together. */
const BATCH = 4;

export function parseItems(contents: string, name: string): Item[] {
  const places = new Map<string, string>();
  const lines = parseJsonLines(contents, name, itemSchema);
  if (lines.length === 0) throw new InputError(`${name} holds no items.`);
  return lines.map(({ place, value }) => {
    if (places.has(value.item_id))
      throw new InputError(`${place}: the item_id "${value.item_id}" is also at ${places.get(value.item_id)}.`);
    places.set(value.item_id, place);
    return value;
  });
}

export function itemScene(item: Item, format: Format, changes?: ProbeOptions['wording']): Scene {
  const chosen = wordingFor([], format, changes);
  const wording = { ...chosen, 'completion.move': chosen['items.action'] };
  const observed = (said: string): string => say(wording, 'items.observation', { text: said });
  const ifSaid = (said: string | undefined): string | undefined => said && observed(said);
  const written = (action: string): string => (/^\s/.test(action) ? '' : leadOf(format)) + action;
  const [distractor] = item.distractors ?? [];
  const prefix = (item.prefix_actions ?? []).flatMap((action, index) =>
    exchange(action, observed(item.prefix_observations?.[index] ?? '')),
  );
  return {
    about: {
      format,
      game: 'items',
      notation: 'call',
      item: item.item_id,
      position: item.task_id ?? item.item_id,
      source: 'items',
      verdict: 'failed',
    },
    wording,
    render: (transcript) => render(transcript, format, wording),
    context: { system: item.system_prompt ?? '', turns: [{ kind: 'observation', text: item.goal }, ...prefix] },
    records: {
      action: item.failed_action,
      fail: observed(item.obs_fail),
      neutral: ifSaid(item.obs_neutral),
      success: ifSaid(item.obs_success),
      echo: ifSaid(item.obs_fail_echo),
      other:
        distractor && item.obs_fail_other ? { action: distractor, fail: observed(item.obs_fail_other) } : undefined,
      abstract: item.abstract,
      marker: say(wording, 'marker', { number: 1 }),
      instruction: say(wording, 'items.instruction'),
    },
    failed: written(item.failed_action),
    correct: item.gold_action && written(item.gold_action),
  };
}

function poolEntry(item: Item): PoolEntry {
  const scene = itemScene(item, 'chat');
  const { format, notation, ...about } = scene.about;
  const inPrefix = item.prefix_actions?.includes(item.failed_action) ?? false;
  return { key: item.item_id, ...item, ...about, failed: item.failed_action, inPrefix, lacks: lacking(scene) };
}

export function itemProbe(items: Item[], options: ProbeOptions): Experiment {
  if (options.formats.includes('ragen')) throw new InputError('The ragen format is for Sokoban, not for --items.');
  const { wording, ...settings } = options;
  const conditions = conditionsIn('chat', options.conditions);
  const scenesOf = (some: Item[]): Scene[] =>
    options.formats.flatMap((format) => some.map((item) => itemScene(item, format, wording)));
  const records = sum(items.flatMap((item) => scenesOf([item]).map((scene) => questionsOf(scene, conditions).length)));
  return {
    ...probeBasis(options, scenesOf(items.slice(0, 1))),
    settings: { ...settings, items: items.length },
    fixed: { items: OWN_ITEMS },
    wording: Object.assign({}, ...options.formats.map((format) => wordingFor([], format, wording))),
    size: () => ({ records, tokens: 40 * records }),
    describe() {
      const lacks = items.map((item) => poolEntry(item).lacks);
      const skipped = conditions.flatMap((condition) => {
        const count = lacks.filter((each) => each.includes(condition)).length;
        return count > 0 ? [`${condition} is skipped on ${plural(count, 'item')}, for lack of its fields`] : [];
      });
      return [
        `${plural(items.length, 'item')}; formats: ${options.formats.join(', ')}`,
        `conditions: ${conditions.join(', ')}`,
        ...skipped,
        `${plural(records, 'record')} for each model`,
      ];
    },
    open(folder) {
      const file = new PoolFile(folder, items.map(poolEntry));
      return {
        *jobs(info) {
          for (const [part, batch] of chunks(items, BATCH).entries()) {
            const scenes = scenesOf(batch);
            yield {
              part,
              keys: scenes.flatMap((scene) =>
                questionsOf(scene, conditions).map((question) => recordKey(info, scene.about, question)),
              ),
              async *run(model, missing) {
                yield await scoreScenes(model as ScoringModel, scenes, conditions, missing);
              },
            };
          }
        },
        begin: () => file.begin(),
        close: () => file.close(),
      };
    },
  };
}
