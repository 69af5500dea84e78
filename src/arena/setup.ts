/** From settings to the things that they name. */

import type { Game } from '../../games/game.ts';
import { games } from '../../games/index.ts';
import { parseLevel } from '../../games/sokoban/level.ts';
import type { Dialect } from '../../transcripts/dialect.ts';
import { freeDialect } from '../../transcripts/free.ts';
import { plainDialect } from '../../transcripts/plain.ts';
import { ragenDialect } from '../../transcripts/ragen.ts';
import { type Wording, withFreeReplies, wordingFor } from '../../transcripts/wording.ts';
import { InputError, named } from '../core/errors.ts';
import { canLayOut, type Format, formatTraits } from '../core/formats.ts';
import type { Settings } from '../core/settings.ts';

export interface Setup {
  settings: Settings;
  game: Game;
  start: unknown;
  wording: Wording;
  dialect: Dialect;
}

export function checkLayout(format: Format, game: string): void {
  if (canLayOut(format, game)) return;
  const { title } = named('game', games, formatTraits[format].onlyGame as string);
  throw new InputError(`The ${format} format is for ${title}, not ${game}.`);
}

function checkTogether({ game, format, notation, level, think, listLegal, replies }: Settings): void {
  const { raw, ownWords } = formatTraits[format];
  if (level !== undefined && game !== 'sokoban') throw new InputError(`--level is for Sokoban, not ${game}.`);
  checkLayout(format, game);
  if (ownWords && notation !== 'code')
    throw new InputError(`The ${format} format has its own words for moves, and takes no --notation.`);
  if (ownWords && listLegal) throw new InputError(`The ${format} format has no list of legal moves.`);
  if (raw && think) throw new InputError(`--think needs a chat template, so not --format ${format}.`);
  if (replies === 'free' && (raw || ownWords)) throw new InputError('--replies free is for --format chat.');
}

const dialects: Record<Format, (game: Game, settings: Settings, wording: Wording) => Dialect> = {
  chat: plainDialect,
  completion: plainDialect,
  ragen: (_, { think }, wording) => ragenDialect(think, wording),
};

function dialectOf(game: Game, settings: Settings, wording: Wording): Dialect {
  const strict = dialects[settings.format](game, settings, wording);
  return settings.replies === 'free' ? freeDialect(strict, wording) : strict;
}

export function setUp(settings: Settings): Setup {
  const game = named('game', games, settings.game);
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

/** The same game, with these sentences in place of the settings' own. */
export function reworded(settings: Settings, changes: Wording): Setup {
  return setUp({ ...settings, wording: { ...settings.wording, ...changes } });
}
