/** A served model has no revision, so it is known by the name that the server gives it in each reply. */

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../core/errors.ts';
import { describeEngine, isServed, type ModelInfo } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import type { Model } from '../models/model.ts';
import { readLog } from '../store/log-file.ts';
import type { Manifest } from '../store/manifest.ts';
import { episodesIn, recordsPath } from '../store/run-folder.ts';

/** For each `--model`, the names that its replies gave. */
export type ServedNames = Record<string, string[] | undefined>;

/** What matters here of a line of records, or of an episode's header or event. */
const lineSchema = z.object({
  model: z.string().optional(),
  call: z.object({ servedBy: z.string().nullish() }).optional(),
});

function* namesInLog(path: string): Generator<[model: string, servedBy: string]> {
  let current = '';
  for (const { model, call } of readLog(path, lineSchema)) {
    current = model ?? current;
    if (call?.servedBy) yield [current, call.servedBy];
  }
}

export function servedNamesInEpisode(path: string): string[] {
  return unique([...namesInLog(path)].map(([, servedBy]) => servedBy));
}

/** Episodes count whether or not they have ended. */
export function servedNamesIn(folder: string, { history }: Manifest): ServedNames {
  const names: ServedNames = {};
  if (!history.some(isServed)) return names;
  const episodes = existsSync(episodesIn(folder)) ? readdirSync(episodesIn(folder)) : [];
  const logs = episodes.filter((name) => name.endsWith('.jsonl')).map((name) => join(episodesIn(folder), name));
  for (const path of [recordsPath(folder), ...logs]) {
    for (const [model, servedBy] of namesInLog(path)) names[model] = unique([...(names[model] ?? []), servedBy]);
  }
  return names;
}

/** In words, where one `--model` stands for different served models in the two. */
export function servedConflict(there: ServedNames, here: ServedNames): string | undefined {
  for (const [model, these = []] of Object.entries(here)) {
    const those = there[model] ?? these;
    if (!these.every((name) => those.includes(name)))
      return `${model} was served as "${those.join('" and "')}" there, and as "${these.join('" and "')}" here`;
  }
  return undefined;
}

/** The model's `generate`, which fails before it hands on a reply from any other than the one that the folder holds. */
export function heldToOneServedModel(model: Model, known: ServedNames, folder: string): Model['generate'] {
  const name = model.info.model;
  return (prompt, options) =>
    model.generate(prompt, {
      ...options,
      onCall(call) {
        const conflict = call.servedBy && servedConflict(known, { [name]: [call.servedBy] });
        if (conflict) {
          throw new InputError(
            `${folder} holds another model's replies: ${conflict}. Use another --out, or another name in --model.`,
          );
        }
        if (call.servedBy) known[name] ??= [call.servedBy];
        options.onCall?.(call);
      },
    });
}

/** A server that scores tells enough of its model to give it a revision, so a change is known before any request. */
export function checkSameServedModel(earlier: ModelInfo[], info: ModelInfo, folder: string): void {
  const other = earlier.find((pass) => isServed(pass) && pass.model === info.model && pass.revision !== info.revision);
  if (!other) return;
  throw new InputError(
    `${folder} holds another model's records: ${info.model} was on ${describeEngine(other)} there, and is on ${describeEngine(info)} here. Use another --out, or another name in --model.`,
  );
}
