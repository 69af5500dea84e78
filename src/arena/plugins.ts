/** A user's own games, other environments and harnesses. */

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { TextEnvironment } from '../../games/environment.ts';
import type { Game } from '../../games/game.ts';
import type { ToolEnvironment } from '../../games/tools/task.ts';
import { fromPlugin } from '../../harnesses/index.ts';
import type { AnyPluginHarness, PluginHarness } from '../../harnesses/plugin.ts';
import { formats } from '../../transcripts/formats.ts';
import { InputError, messageOf, withPlace } from '../core/errors.ts';
import { readText, validate } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { notations } from '../core/settings.ts';
import type { TranscriptFormat } from '../core/transcript-format.ts';
import { BUILT_IN, type Catalog, hasTools } from './catalog.ts';

/** What a plug-in file exports by default. */
export interface Plugin<Each extends AnyPluginHarness = PluginHarness> {
  games?: Game[];
  environments?: (TextEnvironment | ToolEnvironment)[];
  harnesses?: Each[];
  formats?: TranscriptFormat[];
}

const name = z.string().regex(/^[a-z][a-z\d-]*$/, 'use lower-case letters, digits and hyphens');
const functions = (...names: string[]): Record<string, z.ZodType> =>
  Object.fromEntries(
    names.map((each) => [each, z.custom((value) => typeof value === 'function', 'it must be a function')]),
  );

/** A game's sentences stand under its name in the wording, where these names are in use. */
const RESERVED = [
  ...formats.filter(({ wording }) => Object.keys(wording).length > 0).map((format) => format.name),
  'items',
  'routing',
  'task',
  'audit',
];

export const gameShape = z.object({
  name: name.refine((text) => !RESERVED.includes(text), 'this name is reserved'),
  title: z.string(),
  moves: z.array(z.string()).min(1),
  offBoard: z.array(z.string()),
  notations: z.record(z.enum(notations), z.object(functions('spell', 'read'))),
  wording: z.object(
    Object.fromEntries(['rules', ...notations.map((each) => `notation.${each}`)].map((key) => [key, z.string()])),
  ),
  ...functions('start', 'key', 'neighbours', 'legal', 'play', 'safe', 'result', 'draw', 'cell'),
});
const environmentShape = z.object({
  name,
  title: z.string(),
  system: z.string(),
  moves: z.never('what has a list of moves belongs under "games"').optional(),
  ...functions('start', 'key', 'task', 'play', 'result'),
});
export const toolsShape = z.object({
  name,
  title: z.string(),
  families: z.array(z.object({ name: z.string(), ...functions('draw') })).min(1),
});
export const harnessShape = z.object({ name, summary: z.string(), ...functions('keep') });

export const turnsShape = z.array(z.object({ kind: z.enum(['action', 'observation', 'note']), text: z.string() }));

/** Finds the commonest slips while the plug-in can still be named. */
async function tryOut(path: string, harness: AnyPluginHarness): Promise<void> {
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
    {
      games: z.array(gameShape).optional(),
      environments: z.array(z.looseObject({})).optional(),
      harnesses: z.array(harnessShape).optional(),
      formats: z.array(z.object({ name: z.string(), ...functions('read') })).optional(),
    },
    'its default export must be { games, environments, harnesses, formats }',
  )
  .refine((plugin) => Object.values(plugin).flat().length > 0, 'it adds no game, environment, harness or format');

/** A name may stand only once. */
function checkNames(kind: string, all: readonly { name: string }[]): void {
  const twice = all.find((each, index) => all.findIndex((other) => other.name === each.name) < index);
  if (twice) throw new InputError(`there is already a ${kind} named "${twice.name}".`);
}

async function withPlugin(catalog: Catalog, path: string): Promise<Catalog> {
  const hash = fingerprint(readText(path, 'plugin'));
  let plugin: Plugin<AnyPluginHarness>;
  try {
    plugin = (await import(pathToFileURL(resolve(path)).href)).default;
  } catch (error) {
    throw new InputError(`The plug-in ${path} did not load: ${messageOf(error)}`);
  }
  withPlace(path, () => validate(pluginShape, plugin));
  const { games = [], environments = [], harnesses = [] } = plugin;
  for (const each of environments)
    withPlace(path, () => validate<unknown>(hasTools(each) ? toolsShape : environmentShape, each));
  for (const harness of harnesses) await tryOut(path, harness);

  const pluginHashes = { ...catalog.pluginHashes };
  for (const game of [...games, ...environments]) pluginHashes[`the plug-in of the game ${game.name}`] = hash;
  for (const harness of harnesses) pluginHashes[`the plug-in of the harness ${harness.name}`] = hash;
  const joined = {
    games: [...catalog.games, ...games],
    environments: [...catalog.environments, ...environments],
    harnesses: [...catalog.harnesses, ...harnesses.map(fromPlugin)],
    formats: [...catalog.formats, ...(plugin.formats ?? [])],
    pluginHashes,
  };
  withPlace(path, () => {
    checkNames('game', [...joined.games, ...joined.environments]);
    checkNames('harness', joined.harnesses);
  });
  return joined;
}

/** The built-in games and harnesses with those of these files. It runs each file, with all the rights of this process. */
export async function loadPlugins(paths: string[]): Promise<Catalog> {
  let catalog = BUILT_IN;
  for (const path of paths) catalog = await withPlugin(catalog, path);
  return catalog;
}
