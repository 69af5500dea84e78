/** From settings to the things that they name. */

import type { Game } from '../../games/game.ts';
import { parseLevel } from '../../games/sokoban/level.ts';
import type { Dialect } from '../../transcripts/dialect.ts';
import type { FormatName } from '../../transcripts/format.ts';
import { canLayOut, findFormat } from '../../transcripts/formats.ts';
import { freeDialect } from '../../transcripts/free.ts';
import type { Wording } from '../../transcripts/say.ts';
import { withFreeReplies, wordingFor } from '../../transcripts/wording.ts';
import { InputError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { BUILT_IN, type Catalog, findGame } from './catalog.ts';

export interface Setup {
  settings: Settings;
  game: Game;
  start: unknown;
  wording: Wording;
  dialect: Dialect;
}

export function checkLayout(format: FormatName, game: string): void {
  if (canLayOut(format, game)) return;
  const { title } = findGame(findFormat(format).onlyGame as string, BUILT_IN);
  throw new InputError(`The ${format} format is for ${title}, not ${game}.`);
}

function checkTogether({ game, format, notation, level, think, listLegal, replies }: Settings): void {
  const { labelKey, fixedNotation } = findFormat(format);
  if (level !== undefined && game !== 'sokoban') throw new InputError(`--level is for Sokoban, not ${game}.`);
  checkLayout(format, game);
  if (fixedNotation && notation !== 'code')
    throw new InputError(`The ${format} format has its own words for moves, and takes no --notation.`);
  if (fixedNotation && listLegal) throw new InputError(`The ${format} format has no list of legal moves.`);
  if (labelKey && think) throw new InputError(`--think needs a chat template, so not --format ${format}.`);
  if (replies === 'free' && (labelKey || fixedNotation)) throw new InputError('--replies free is for --format chat.');
}

function dialectOf(game: Game, settings: Settings, wording: Wording): Dialect {
  const strict = findFormat(settings.format).dialect(game, settings, wording);
  return settings.replies === 'free' ? freeDialect(strict, wording) : strict;
}

export function setUp(settings: Settings, catalog: Catalog = BUILT_IN): Setup {
  return setUpGame(findGame(settings.game, catalog), settings);
}

export function setUpGame(game: Game, settings: Settings): Setup {
  checkTogether(settings);
  const strict = wordingFor([game], settings.format, settings.wording);
  const wording = settings.replies === 'free' ? withFreeReplies(strict, settings.wording) : strict;
  return {
    settings,
    game,
    start: settings.level === undefined ? game.start(settings.seed) : parseLevel(settings.level).position,
    wording,
    dialect: dialectOf(game, settings, wording),
  };
}

/** The same settings, with these sentences in place of their own. */
export function reworded(settings: Settings, changes: Wording): Settings {
  return { ...settings, wording: { ...settings.wording, ...changes } };
}
