import { range } from '../../src/core/lists.ts';

const ROWS = 6;
export const COLUMNS = 7;

export type Disc = 'X' | 'O';

/** `cells` has the top row first, with `.` for an empty cell. The model is X. */
export interface Position {
  readonly cells: string;
  readonly toMove: Disc;
  readonly winner?: Disc;
}

export const START: Position = { cells: '.'.repeat(ROWS * COLUMNS), toMove: 'X' };

const LINES = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];

export function other(disc: Disc): Disc {
  return disc === 'X' ? 'O' : 'X';
}

/** The row on which a disc would land, or −1 in a full column. */
export function landing({ cells }: Position, column: number): number {
  let row = ROWS - 1;
  while (row >= 0 && cells[row * COLUMNS + column] !== '.') row--;
  return row;
}

export function openColumns(position: Position): number[] {
  return position.winner ? [] : range(COLUMNS).filter((column) => position.cells[column] === '.');
}

/** Whether `disc`, dropped in an open column, would make four in a line. */
export function wins(position: Position, column: number, disc: Disc): boolean {
  const row = landing(position, column);
  function run(down: number, across: number): number {
    let length = 0;
    for (let [r, c] = [row + down, column + across]; c >= 0 && c < COLUMNS; r += down, c += across) {
      if (position.cells[r * COLUMNS + c] !== disc) break;
      length++;
    }
    return length;
  }
  return LINES.some(([down, across]) => run(down, across) + run(-down, -across) >= 3);
}

export function drop(position: Position, column: number): Position {
  const { cells, toMove } = position;
  const index = landing(position, column) * COLUMNS + column;
  return {
    cells: cells.slice(0, index) + toMove + cells.slice(index + 1),
    toMove: other(toMove),
    winner: wins(position, column, toMove) ? toMove : undefined,
  };
}

export function winningColumns(position: Position, disc: Disc): number[] {
  return openColumns(position).filter((column) => wins(position, column, disc));
}
