/** What can be chosen, for screens that must know no game or harness themselves. */

import { games } from '../../games/index.ts';
import { harnesses } from '../../harnesses/index.ts';
import type { Variant } from '../core/settings.ts';
import { constrainsDecoder } from './player.ts';

export const gameNames = (): string[] => games.map(({ name }) => name);

export function harnessNames(variants: Variant[] = []): string[] {
  return [...harnesses, ...variants].map(({ name }) => name);
}

/** What a harness or a variant does after a failure, in a few words. */
export function harnessSummary(name: string, variants: Variant[] = []): string {
  const variant = variants.find((each) => each.name === name);
  if (variant) return variant.wording.ending ? `adds "${variant.wording.ending}"` : 'has a wording of its own';
  return harnesses.find((harness) => harness.name === name)?.summary ?? 'comes from a plug-in';
}

/** Whether a lane's decoder is kept from writing a move that has failed. */
export function stopsRepeats(name: string, variants: Variant[] = []): boolean {
  const variant = variants.find((each) => each.name === name);
  return constrainsDecoder(variant ?? { name, record: name, wording: {} });
}

export function hasOpponent(name: string): boolean {
  return games.some((game) => game.name === name && game.opposition);
}

/** The five that the games study compares. */
export const SIDE_BY_SIDE = ['clean', 'verbatim', 'instruction', 'abstract', 'ban'];
