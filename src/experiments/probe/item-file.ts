/** A file of a user's own items, in the tool-call study's layout. */
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { parseJsonLines, validate } from '../../core/files.ts';
import type { Message, Tool } from '../../core/message.ts';

const id = z.union([z.string().min(1), z.number().transform(String)], 'give an id, as text or a number');
/** Tables that are exported to JSON write a missing field as null or as empty text. */
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
const text = optional(z.string());
const texts = optional(z.array(z.string()));

const call = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
/** These are checked and not rebuilt, since a template writes their keys in their own order. */
const like = <T>(shape: z.ZodType, what: string): z.ZodType<T> =>
  z.custom<T>((value) => shape.safeParse(value).success, `give ${what}`);
const tool = like<Tool>(z.object({ function: z.object({ name: z.string() }) }), 'a tool: { type, function: { name } }');
const message = like<Message>(z.object({ role: z.string() }), 'a message: { role, content }');

/** The request before the failure, as OpenAI spells it. A chat is made of this, in place of the goal and the prefix. */
const native = z.strictObject({
  tools: z.array(tool).optional(),
  messages: z.array(message),
  failed_call: call,
  gold_call: call.optional(),
});

export const itemSchema = z
  .looseObject({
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
    native: optional(native).optional(),
  })
  .refine(
    (item) => (item.prefix_actions ?? []).length === (item.prefix_observations ?? []).length,
    '"prefix_actions" and "prefix_observations" differ in length',
  );
export type Item = z.infer<typeof itemSchema>;

export const ITEM_FIELDS: string[] = Object.keys(itemSchema.shape);

/** The fields that the probe reads, and of the others those that hold one short value, for `--by` and `--csv`. */
export function splitFields(item: Item): Record<'known' | 'others', Record<string, unknown>> {
  const entries = Object.entries(item.native ? { ...item, native: JSON.stringify(item.native) } : item);
  const isShort = (value: unknown): boolean => typeof value !== 'object' && `${value}`.length <= 200;
  return {
    known: Object.fromEntries(entries.filter(([name]) => ITEM_FIELDS.includes(name))),
    others: Object.fromEntries(entries.filter(([name, value]) => !ITEM_FIELDS.includes(name) && isShort(value))),
  };
}

/** The item in an entry of a run's pool, which keeps `native` as text so that its keys keep their order. */
export function itemIn(entry: Record<string, unknown>): Item {
  return validate(
    itemSchema,
    typeof entry.native === 'string' ? { ...entry, native: JSON.parse(entry.native) } : entry,
  );
}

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
