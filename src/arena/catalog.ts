/** What can be chosen, for screens that must know no game or harness themselves. */

import { games } from '../../games/index.ts';
import { harnesses } from '../../harnesses/index.ts';
import type { Variant } from '../core/settings.ts';

export const gameNames = (): string[] => games.map(({ name }) => name);

export function harnessNames(variants: Variant[] = []): string[] {
  return [...harnesses, ...variants].map(({ name }) => name);
}

export function harnessSummary(name: string): string {
  return harnesses.find((harness) => harness.name === name)?.summary ?? 'your own variant';
}

export function hasOpponent(name: string): boolean {
  return games.some((game) => game.name === name && game.opposition);
}

/** The five that the games study compares. */
export const SIDE_BY_SIDE = ['clean', 'verbatim', 'instruction', 'abstract', 'ban'];
