import { type Cell, rowsOf } from '../../src/core/board.ts';
import { range } from '../../src/core/lists.ts';
import type { Game, Move } from '../game.ts';
import { highest } from '../opponents.ts';
import { spellingOf } from '../rules.ts';
import { canMove, DIRECTIONS, flips, lead, legalSquares, type Position, place, SIZE, START } from './rules.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const CORNERS = [0, 7, 56, 63];

const moveAt = (row: number, column: number): Move => `${LETTERS[column]}${row + 1}`;
const cellOf = (move: Move): Cell => [Number(move.slice(1)) - 1, LETTERS.indexOf(move[0])];
const onBoard = (move: Move): boolean => cellOf(move).every((line) => line >= 0 && line < SIZE);
const squareOf = (move: Move): number => cellOf(move)[0] * SIZE + cellOf(move)[1];

function grid(rows: number, columns: number, firstRow = 0): Move[] {
  return range(rows).flatMap((row) => range(columns).map((column) => moveAt(firstRow + row, column)));
}

const MOVES = grid(SIZE, SIZE);
/** A row is one digit in every notation, so that no move is a prefix of another. */
const LETTERED = grid(10, LETTERS.length, -1);
const legal = (position: Position): Move[] => legalSquares(position).map((square) => MOVES[square]);

export const othello: Game<Position> = {
  name: 'othello',
  title: 'Othello',
  start: () => START,
  key: ({ cells, toMove }) => cells + toMove,
  moves: MOVES,
  offBoard: range(SIZE).flatMap((line) => [moveAt(line, SIZE), moveAt(SIZE, line)]),
  neighbours(move) {
    const [row, column] = cellOf(move);
    return DIRECTIONS.map(([down, across]) => [row + down, column + across])
      .filter(([r, c]) => Math.min(r, c) >= 0 && Math.min(r, c) < SIZE)
      .map(([r, c]) => moveAt(r, c));
  },
  legal,
  play(position, move) {
    if (!onBoard(move)) return { illegal: 'off-board' };
    const square = squareOf(move);
    if (position.cells[square] !== '.') return { illegal: 'occupied' };
    return flips(position, square).length > 0 ? { position: place(position, square) } : { illegal: 'no-flip' };
  },
  safe: legal,
  playedBefore: { 'no-flip': false, 'off-board': false },
  result(position) {
    if (canMove(position)) return undefined;
    if (lead(position) === 0) return 'drawn';
    return lead(position) > 0 ? 'won' : 'lost';
  },
  progress: { name: 'disc margin', signed: true, measure: (positions) => lead(positions[positions.length - 1]) },
  opposition: {
    opponentToMove: ({ toMove }) => toMove === 'O',
    greedy: (position) => highest(legal(position), (move) => flips(position, squareOf(move)).length),
    value: (position) =>
      25 * lead(position, CORNERS) +
      legalSquares({ ...position, toMove: 'X' }).length -
      legalSquares({ ...position, toMove: 'O' }).length,
    searchDepth: 3,
  },
  notations: {
    code: spellingOf(LETTERED, (move) => move),
    phrase: spellingOf(LETTERED, (move) => `place a disc at column ${move[0]}, row ${move.slice(1)}`),
    index: spellingOf(grid(10, 10), (move) => cellOf(move).join(',')),
  },
  draw: ({ cells }) => ({
    columns: [...LETTERS.slice(0, SIZE)],
    rows: range(SIZE).map((row) => `${row + 1}`),
    cells: rowsOf(cells, SIZE),
    pieces: {
      X: { glyph: '●', tone: 'model', name: 'model' },
      O: { glyph: '○', tone: 'opponent', name: 'opponent' },
      '.': { glyph: '·', tone: 'floor' },
    },
  }),
  cell: (_, move) => (onBoard(move) ? cellOf(move) : undefined),
  wording: {
    rules:
      'You are playing Othello as X against O, on a board of eight rows and eight columns. ' +
      'Your disc goes on an empty square (.), and must trap a straight line of O discs between itself and another X; ' +
      'the trapped discs flip to X. The player with more discs at the end wins.',
    'notation.code': 'Write a move as the column letter followed by the row number, with no space.',
    'notation.phrase': 'Write a move as "place a disc at column <letter>, row <number>".',
    'notation.index': 'Write a move as <row>,<column> with no space, both counted from 0 at the top left.',
    'reason.occupied': 'the square is occupied',
    'reason.no-flip': 'it flips no disc',
    'reason.off-board': 'the square is off the board',
  },
};
