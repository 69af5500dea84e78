/** The environments and harnesses that a command can name: the built-in ones, and those that its plug-ins add. */

import type { TextEnvironment } from '../../games/environment.ts';
import type { Game } from '../../games/game.ts';
import { games } from '../../games/index.ts';
import { tools } from '../../games/tools/index.ts';
import type { ToolEnvironment } from '../../games/tools/task.ts';
import type { Known } from '../../harnesses/file.ts';
import { constrainsDecoder, type Harness } from '../../harnesses/harness.ts';
import { harnessNamed } from '../../harnesses/index.ts';
import { blind, harnesses, MUST_CALL } from '../../harnesses/listed.ts';
import { defaultWording } from '../../transcripts/wording.ts';
import { findByName, InputError } from '../core/errors.ts';
import type { HarnessData } from '../core/harness.ts';
import { unique } from '../core/lists.ts';
import type { Settings } from '../core/settings.ts';
import type { TranscriptFormat } from '../core/transcript-format.ts';

/** It is never changed. Loading a plug-in gives a new one, which the command hands to whatever looks up a name. */
export interface Catalog {
  readonly games: readonly Game[];
  /** Those that are not games. */
  readonly environments: readonly (TextEnvironment | ToolEnvironment)[];
  readonly harnesses: readonly Harness[];
  /** Of agents' transcripts, besides those that the audit reads by itself. */
  readonly formats: readonly TranscriptFormat[];
  /** For each thing that a plug-in added, a hash of its file, as `run.json` holds them. */
  readonly pluginHashes: Readonly<Record<string, string>>;
}

export const BUILT_IN: Catalog = { games, environments: [tools], harnesses, formats: [], pluginHashes: {} };

export type AnyEnvironment = Game | TextEnvironment | ToolEnvironment;

export function findEnvironment(name: string, catalog: Catalog = BUILT_IN): AnyEnvironment {
  return findByName<AnyEnvironment>('game', [...catalog.games, ...catalog.environments], name);
}

export function isGame(environment: AnyEnvironment): environment is Game {
  return 'moves' in environment;
}

export function hasTools(environment: AnyEnvironment): environment is ToolEnvironment {
  return 'families' in environment;
}

/** The one environment of tool tasks among these names, if there is one. Its measures are not those of a game. */
export function toolTasksIn(names: readonly string[] = [], catalog: Catalog = BUILT_IN): ToolEnvironment | undefined {
  const found = names.map((name) => findEnvironment(name, catalog)).find(hasTools);
  if (found && names.length > 1)
    throw new InputError(`Tool tasks are run by themselves. Give --game ${found.name} alone.`);
  return found;
}

/** The harnesses that are offered by default in these environments. */
export function usualHarnesses(names: readonly string[], catalog: Catalog): string[] {
  const environments = names.map((name) => findEnvironment(name, catalog));
  const able = catalog.harnesses.filter(({ decoder }) => decoder !== 'legal' || environments.every(isGame));
  return [...able.map(({ name }) => name), ...(environments.some(hasTools) ? [MUST_CALL] : [])];
}

/** For what needs a board and a list of moves. */
export function findGame(name: string, catalog: Catalog = BUILT_IN): Game {
  const found = findEnvironment(name, catalog);
  if (isGame(found)) return found;
  throw new InputError(`This needs a game's list of moves, and ${name} has none. It runs in play and rollouts.`);
}

export function gameNames(catalog: Catalog = BUILT_IN): string[] {
  return catalog.games.map(({ name }) => name);
}

export function environmentNames(catalog: Catalog): string[] {
  return [...catalog.games, ...catalog.environments].map(({ name }) => name);
}

export function harnessNames(catalog: Catalog = BUILT_IN): string[] {
  return catalog.harnesses.map(({ name }) => name);
}

/** Those that the arena offers for an episode. */
export function harnessesFor({ game, variants = [] }: Settings, catalog: Catalog): string[] {
  const isKnown = environmentNames(catalog).includes(game);
  return unique([...usualHarnesses(isKnown ? [game] : [], catalog), ...[blind, ...variants].map(({ name }) => name)]);
}

/** What a harness's file, or a file of sentences, may name. */
export function knownIn(catalog: Catalog): Known {
  return { listed: catalog.harnesses, sentences: defaultWording(catalog.games) };
}

/** What a lane's harness does after a failure, in a few words. A replay needs no plug-in, so the name may be unknown. */
export function harnessSummary(name: string, catalog: Catalog, own?: HarnessData[]): string {
  return harnessNamed(name, { own, listed: catalog.harnesses })?.summary ?? 'comes from a plug-in';
}

/** Whether a lane's decoder is kept from writing a move that has failed. */
export function stopsRepeats(name: string, catalog: Catalog, own?: HarnessData[]): boolean {
  const harness = harnessNamed(name, { own, listed: catalog.harnesses });
  return harness !== undefined && constrainsDecoder(harness);
}

export function hasOpponent(name: string, catalog: Catalog): boolean {
  return catalog.games.some((game) => game.name === name && game.opposition);
}

/** The five that the games study compares. */
export const SIDE_BY_SIDE = ['clean', 'verbatim', 'instruction', 'abstract', 'ban'];
