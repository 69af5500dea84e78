import { connect4 } from './connect4/index.ts';
import type { Game } from './game.ts';
import { othello } from './othello/index.ts';
import { sokoban } from './sokoban/index.ts';

export const games: readonly Game[] = [sokoban, connect4, othello];
