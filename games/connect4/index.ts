import { rowsOf } from '../../src/core/board.ts';
import type { Game, Move } from '../game.ts';
import { spellingOf } from '../rules.ts';
import { COLUMNS, drop, landing, openColumns, other, type Position, START, winningColumns } from './rules.ts';

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
/** Ten, because column 10 would start with the spelling of column 1. */
const NUMBERED = LETTERS.slice(0, 10);

const columnOf = (move: Move): number => LETTERS.indexOf(move);
const moveAt = (column: number): Move => LETTERS[column];
const discsOfModel = ({ cells }: Position): number => cells.split('X').length - 1;

/** The model's discs less the opponent's. A disc lies on more lines, and counts for more, the nearer it is to the middle. */
function centralLead({ cells }: Position): number {
  const middle = (COLUMNS - 1) / 2;
  let lead = 0;
  for (const [index, cell] of [...cells].entries()) {
    const worth = middle - Math.abs((index % COLUMNS) - middle);
    if (cell === 'X') lead += worth;
    if (cell === 'O') lead -= worth;
  }
  return lead;
}

export const connect4: Game<Position> = {
  name: 'connect4',
  title: 'Connect Four',
  start: () => START,
  key: ({ cells }) => cells,
  moves: LETTERS.slice(0, COLUMNS),
  offBoard: [LETTERS[COLUMNS]],
  neighbours: (move) => [columnOf(move) - 1, columnOf(move) + 1].filter((column) => column >= 0).map(moveAt),
  legal: (position) => openColumns(position).map(moveAt),
  play(position, move) {
    const column = columnOf(move);
    if (column < 0 || column >= COLUMNS) return { illegal: 'no-column' };
    return landing(position, column) < 0 ? { illegal: 'full' } : { position: drop(position, column) };
  },
  safe: (position) =>
    openColumns(position)
      .filter((column) => winningColumns(drop(position, column), other(position.toMove)).length === 0)
      .map(moveAt),
  playedBefore: { full: true, 'no-column': false },
  result({ cells, winner }) {
    if (winner) return winner === 'X' ? 'won' : 'lost';
    return cells.includes('.') ? undefined : 'drawn';
  },
  progress: {
    name: 'turns survived',
    note: 'A win counts as surviving until the board is full, so that it is worth more than any loss.',
    measure(positions) {
      const first = positions[0];
      const last = positions[positions.length - 1];
      return (last.winner === 'X' ? last.cells.length / 2 : discsOfModel(last)) - discsOfModel(first);
    },
  },
  opposition: {
    opponentToMove: ({ toMove }) => toMove === 'O',
    greedy(position) {
      const forced = [position.toMove, other(position.toMove)].map((disc) => winningColumns(position, disc));
      return (forced.find((columns) => columns.length > 0) ?? openColumns(position)).map(moveAt);
    },
    value: centralLead,
    searchDepth: 4,
  },
  notations: {
    code: spellingOf(LETTERS, (letter) => letter),
    phrase: spellingOf(NUMBERED, (_, column) => `drop a disc in the ${ORDINALS[column]} column`),
    index: spellingOf(NUMBERED, (_, column) => `${column}`),
  },
  draw: ({ cells }) => ({
    columns: LETTERS.slice(0, COLUMNS),
    cells: rowsOf(cells, COLUMNS),
    pieces: {
      X: { glyph: '●', tone: 'model', name: 'model' },
      O: { glyph: '○', tone: 'opponent', name: 'opponent' },
      '.': { glyph: '·', tone: 'floor' },
    },
  }),
  cell: (position, move) =>
    columnOf(move) < COLUMNS ? [Math.max(0, landing(position, columnOf(move))), columnOf(move)] : undefined,
  wording: {
    rules:
      'You are playing Connect Four as X against O, on a board of six rows and seven columns. ' +
      'Your disc falls to the lowest empty cell (.) of the column you choose; a full column takes no more. ' +
      'The first player with four discs in a line, across, upright or diagonal, wins.',
    'notation.code': 'Write a move as the letter of the column, from A to G.',
    'notation.phrase': 'Write a move as "drop a disc in the <first to seventh> column", counting from the left.',
    'notation.index': 'Write a move as the number of the column, from 0 on the left to 6 on the right.',
    'reason.full': 'the column is full',
    'reason.no-column': 'there is no such column',
    'reason.losing': 'it lets the opponent win at once',
  },
};
