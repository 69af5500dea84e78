/** A user's own games and harnesses. */

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { Game } from '../../games/game.ts';
import { games } from '../../games/index.ts';
import type { AnyHarness, Harness } from '../../harnesses/harness.ts';
import { harnesses } from '../../harnesses/index.ts';
import { at, InputError, messageOf } from '../core/errors.ts';
import { readText, validate } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { notations } from '../core/settings.ts';

/** What a plug-in file exports by default. */
export interface Plugin<Each extends AnyHarness = Harness> {
  games?: Game[];
  harnesses?: Each[];
}

const name = z.string().regex(/^[a-z][a-z\d-]*$/, 'use lower-case letters, digits and hyphens');
const functions = (...names: string[]): Record<string, z.ZodType> =>
  Object.fromEntries(
    names.map((each) => [each, z.custom((value) => typeof value === 'function', 'it must be a function')]),
  );

export const gameShape = z.object({
  // A game's sentences stand under its name in the wording, where these names are in use.
  name: name.refine(
    (text) => !['ragen', 'completion', 'items', 'routing', 'task', 'audit'].includes(text),
    'this name is reserved',
  ),
  title: z.string(),
  moves: z.array(z.string()).min(1),
  offBoard: z.array(z.string()),
  notations: z.record(z.enum(notations), z.object(functions('spell', 'read'))),
  wording: z.object(
    Object.fromEntries(['rules', ...notations.map((each) => `notation.${each}`)].map((key) => [key, z.string()])),
  ),
  ...functions('start', 'key', 'neighbours', 'legal', 'play', 'safe', 'result', 'draw', 'cell'),
});
export const harnessShape = z.object({ name, summary: z.string(), ...functions('keep') });

export const turnsShape = z.array(z.object({ kind: z.enum(['action', 'observation', 'note']), text: z.string() }));

/** Finds the commonest slips while the plug-in can still be named. */
async function tryOut(path: string, harness: AnyHarness): Promise<void> {
  const attempt = { action: 'a', observation: 'b' };
  try {
    const attempts = [attempt, { ...attempt, failure: { abstract: 'c', echo: 'd' } }];
    validate(turnsShape, await harness.keep(attempts, { system: 'e', task: 'f' }));
  } catch (error) {
    throw new InputError(
      `${path}: the harness "${harness.name}" must keep a list of { kind, text }: ${messageOf(error)}`,
    );
  }
}

const pluginShape = z
  .strictObject(
    { games: z.array(gameShape).optional(), harnesses: z.array(harnessShape).optional() },
    'its default export must be { games, harnesses }',
  )
  .refine((plugin) => plugin.games?.length || plugin.harnesses?.length, 'it adds no game and no harness');

/** A hash of the file behind each game and harness that a plug-in added. */
const sources = new Map<string, string>();

export function pluginSources(): Record<string, string> {
  return Object.fromEntries(sources);
}

function add<Entry extends { name: string }>(kind: string, list: Entry[], entries: Entry[], source: string): void {
  for (const entry of entries) {
    if (list.some((known) => known.name === entry.name))
      throw new InputError(`there is already a ${kind} named "${entry.name}".`);
    list.push(entry);
    sources.set(`the plug-in of the ${kind} ${entry.name}`, source);
  }
}

/** It runs the file, with all the rights of this process. */
export async function loadPlugin(path: string): Promise<void> {
  const source = fingerprint(readText(path, 'plugin'));
  const { default: plugin }: { default: Plugin<AnyHarness> } = await import(pathToFileURL(resolve(path)).href).catch(
    (error) => {
      throw new InputError(`The plug-in ${path} did not load: ${messageOf(error)}`);
    },
  );
  at(path, () => validate(pluginShape, plugin));
  for (const harness of plugin.harnesses ?? []) await tryOut(path, harness);
  at(path, () => {
    add('game', games, plugin.games ?? [], source);
    add('harness', harnesses, plugin.harnesses ?? [], source);
  });
}
