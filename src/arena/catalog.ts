/** The games and harnesses that a command can name: the built-in ones, and those that its plug-ins add. */

import type { Game } from '../../games/game.ts';
import { games } from '../../games/index.ts';
import type { AnyHarness } from '../../harnesses/harness.ts';
import { harnesses } from '../../harnesses/index.ts';
import { findByName } from '../core/errors.ts';
import type { Variant } from '../core/settings.ts';

/** It is never changed. Loading a plug-in gives a new one, which the command hands to whatever looks up a name. */
export interface Catalog {
  readonly games: readonly Game[];
  readonly harnesses: readonly AnyHarness[];
  /** For each game and harness that a plug-in added, a hash of its file, as `run.json` holds them. */
  readonly pluginHashes: Readonly<Record<string, string>>;
}

export const BUILT_IN: Catalog = { games, harnesses, pluginHashes: {} };

export function pluginHashesOf(catalog: Catalog = BUILT_IN): Record<string, string> {
  return catalog.pluginHashes;
}

export function findGame(name: string, catalog: Catalog = BUILT_IN): Game {
  return findByName('game', catalog.games, name);
}

export function findHarness(name: string, catalog: Catalog = BUILT_IN): AnyHarness {
  return findByName('harness', catalog.harnesses, name);
}

export function gameNames(catalog: Catalog = BUILT_IN): string[] {
  return catalog.games.map(({ name }) => name);
}

export function harnessNames(catalog: Catalog = BUILT_IN, variants: Variant[] = []): string[] {
  return [...catalog.harnesses, ...variants].map(({ name }) => name);
}

/** What a harness or a variant does after a failure, in a few words. */
export function harnessSummary(name: string, catalog: Catalog, variants: Variant[] = []): string {
  const variant = variants.find((each) => each.name === name);
  if (variant) return variant.wording.ending ? `adds "${variant.wording.ending}"` : 'has a wording of its own';
  return catalog.harnesses.find((harness) => harness.name === name)?.summary ?? 'comes from a plug-in';
}

/** The fields of a variant that keeps this record, which is a condition's name or a harness's. */
export function recordFields(
  record: string,
  catalog: Catalog = BUILT_IN,
): Pick<Variant, 'record' | 'pluginConstrains'> {
  const harness = catalog.harnesses.find(({ name }) => name === record);
  return harness?.constrain && !harnesses.includes(harness) ? { record, pluginConstrains: true } : { record };
}

/** Whether a variant limits the decoder, by its own `decoder` or by the harness that it names as its record. */
export function constrainsDecoder({ record, decoder, pluginConstrains }: Variant): boolean {
  if (decoder !== undefined || pluginConstrains) return true;
  return harnesses.some(({ name, constrain }) => name === record && constrain);
}

/** Whether a lane's decoder is kept from writing a move that has failed. */
export function stopsRepeats(name: string, catalog: Catalog, variants: Variant[] = []): boolean {
  const variant = variants.find((each) => each.name === name);
  return constrainsDecoder(variant ?? { name, ...recordFields(name, catalog), wording: {} });
}

export function hasOpponent(name: string, catalog: Catalog): boolean {
  return catalog.games.some((game) => game.name === name && game.opposition);
}

/** The five that the games study compares. */
export const SIDE_BY_SIDE = ['clean', 'verbatim', 'instruction', 'abstract', 'ban'];
