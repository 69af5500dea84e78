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
import type { Settings } from '../core/settings.ts';

export interface Setup {
  settings: Settings;
  game: Game;
  start: unknown;
  wording: Wording;
  dialect: Dialect;
}

function checkTogether({ game, format, notation, level, think, listLegal, replies }: Settings): void {
  const ragen = format === 'ragen';
  if (level !== undefined && game !== 'sokoban') throw new InputError(`--level is for Sokoban, not ${game}.`);
  if (ragen && game !== 'sokoban') throw new InputError(`The ragen format is for Sokoban, not ${game}.`);
  if (ragen && notation !== 'code')
    throw new InputError('The ragen format has its own words for moves, and takes no --notation.');
  if (ragen && listLegal) throw new InputError('The ragen format has no list of legal moves.');
  if (think && format === 'completion')
    throw new InputError('--think needs a chat template, so not --format completion.');
  if (replies === 'free' && format !== 'chat') throw new InputError('--replies free is for --format chat.');
}

function dialectOf(game: Game, settings: Settings, wording: Wording): Dialect {
  if (settings.format === 'ragen') return ragenDialect(settings.think, wording);
  const strict = plainDialect(game, settings, wording);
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
