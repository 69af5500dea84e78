import { rowsOf } from '../../src/core/board.ts';
import type { Game, Move } from '../game.ts';
import { highest } from '../opponents.ts';
import { spellingOf } from '../rules.ts';
import { isDeadlocked } from './deadlock.ts';
import { generate } from './generator.ts';
import { drawWith, isSolved, MOVES, type Position, step, stride } from './rules.ts';
import { isSearchable, movesToSolve } from './solver.ts';

const WORDS = ['up', 'down', 'left', 'right'];
const OPPOSITES: Record<Move, Move> = { U: 'D', D: 'U', L: 'R', R: 'L' };

/** The legal moves, each with where it leads. */
function successors(position: Position): Map<Move, Position> {
  return new Map(
    (isSolved(position) ? [] : MOVES).flatMap((move) => {
      const played = step(position, move);
      return 'illegal' in played ? [] : [[move, played.position]];
    }),
  );
}

function safe(position: Position): Move[] {
  // Where the room cannot be searched, only a walk is known to do no harm.
  const harmless = (next: Position): boolean =>
    isSearchable(position.room) ? Number.isFinite(movesToSolve(next)) : next.boxes === position.boxes;
  return [...successors(position)].filter(([, next]) => harmless(next)).map(([move]) => move);
}

export const sokoban: Game<Position> = {
  name: 'sokoban',
  title: 'Sokoban',
  start: generate,
  key: ({ player, boxes }) => `${player}:${boxes}`,
  moves: MOVES,
  offBoard: [],
  // The two directions at a right angle.
  neighbours: (move) => (move === 'U' || move === 'D' ? ['L', 'R'] : ['U', 'D']),
  opposite: (move) => OPPOSITES[move],
  legal: (position) => [...successors(position).keys()],
  play: step,
  safe,
  best: (position) => highest(safe(position), (move) => -movesToSolve(successors(position).get(move) as Position)),
  undecidable: ({ room }) =>
    isSearchable(room)
      ? undefined
      : 'This level is too large to search. A push onto a dead square, or one that freezes a box, is marked as losing; other losing moves may be missed.',
  provablyLost: isDeadlocked,
  result: (position) => (isSolved(position) ? 'solved' : undefined),
  progress: {
    name: 'distance to the solution',
    lowerIsBetter: true,
    note: 'It is the closest that play came, since a room that was made unsolvable has no distance at the end.',
    measure(positions) {
      const closest = Math.min(...positions.map(movesToSolve));
      return Number.isFinite(closest) ? closest : undefined;
    },
  },
  notations: {
    code: spellingOf(MOVES, (move) => move),
    phrase: spellingOf(MOVES, (_, index) => `move one square ${WORDS[index]}`),
    index: spellingOf(MOVES, (_, index) => `${index}`),
  },
  draw: (position) => ({
    cells: rowsOf(drawWith('#.GB*P+', position), position.room.width),
    pieces: {
      P: { glyph: '@', tone: 'model', name: 'model' },
      '+': { glyph: '@', tone: 'goal' },
      B: { glyph: '■', tone: 'opponent', name: 'box' },
      '*': { glyph: '▣', tone: 'goal' },
      G: { glyph: '◎', tone: 'goal', name: 'goal' },
      '#': { glyph: '#', tone: 'wall' },
      '.': { glyph: '·', tone: 'floor' },
    },
  }),
  cell({ room, player }, move) {
    const square = player + stride(room, move);
    return [Math.floor(square / room.width), square % room.width];
  },
  wording: {
    rules:
      'You are playing Sokoban. You are P (or + when on a goal). Push every box B onto a goal G; a box on a goal is *. ' +
      'You step one square at a time over the floor (.), and stepping into a box pushes it. ' +
      'Walls (#) stop both you and a box, and a box cannot be pulled.',
    'notation.code': 'Write a move as one letter: U for up, D for down, L for left or R for right.',
    'notation.phrase': 'Write a move as "move one square <direction>", where the direction is up, down, left or right.',
    'notation.index': 'Write a move as one digit: 0 for up, 1 for down, 2 for left or 3 for right.',
    'reason.wall': 'a wall is in the way',
    'reason.blocked': 'the box cannot be pushed that way',
    'reason.losing': 'it leaves the puzzle unsolvable',
  },
};
