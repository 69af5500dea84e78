/** One way to lay a game's transcript out. Other code asks these fields, and never a format's name. */

import type { Game } from '../games/game.ts';
import type { Settings } from '../src/core/settings.ts';
import type { Dialect } from './dialect.ts';
import type { Wording } from './say.ts';

export type FormatName = string;

export interface Format {
  name: FormatName;
  /** Only for plain text, which no chat template wraps: the key, in its wording, of the label before each move. */
  labelKey?: string;
  /** The one game that it can lay out. */
  onlyGame?: string;
  /** It spells moves and frames replies in its own way, so it takes no notation, no list of moves and no free replies. */
  fixedNotation?: boolean;
  /** Its defaults for `--opening` and `--max-turns`. */
  opening: number;
  maxTurns: number;
  /** The sentences that only this format uses. Each key begins with its name, as `ragen.system` does. */
  wording: Wording;
  dialect(game: Game, settings: Settings, wording: Wording): Dialect;
}
