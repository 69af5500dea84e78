import { range } from '../../src/core/lists.ts';

export const SIZE = 8;

export type Disc = 'X' | 'O';

/** `cells` runs from a1 along each row to h8, with `.` for an empty square. The model is X, which is black. */
export interface Position {
  readonly cells: string;
  readonly toMove: Disc;
}

export const START: Position = { cells: `${'.'.repeat(27)}OX......XO${'.'.repeat(27)}`, toMove: 'X' };

export const DIRECTIONS = [-1, 0, 1].flatMap((down) =>
  [-1, 0, 1].filter((across) => down || across).map((across) => [down, across]),
);

const SQUARES = range(SIZE * SIZE);

/** For each square, the squares outward from it in each direction. */
const RAYS = SQUARES.map((square) =>
  DIRECTIONS.map(([down, across]) =>
    range(SIZE - 1)
      .map((step) => [Math.floor(square / SIZE) + (step + 1) * down, (square % SIZE) + (step + 1) * across])
      .filter((place) => place.every((line) => line >= 0 && line < SIZE))
      .map(([row, column]) => row * SIZE + column),
  ),
);

/** How many of the other side's discs lie between the ray's start and one of the mover's. */
function enclosed({ cells, toMove }: Position, ray: number[]): number {
  for (let length = 0; length < ray.length && cells[ray[length]] !== '.'; length++) {
    if (cells[ray[length]] === toMove) return length;
  }
  return 0;
}

export function flips(position: Position, square: number): number[] {
  return RAYS[square].flatMap((ray) => ray.slice(0, enclosed(position, ray)));
}

function isLegal(position: Position, square: number): boolean {
  return position.cells[square] === '.' && RAYS[square].some((ray) => enclosed(position, ray) > 0);
}

export function legalSquares(position: Position): number[] {
  return SQUARES.filter((square) => isLegal(position, square));
}

export function canMove(position: Position): boolean {
  return SQUARES.some((square) => isLegal(position, square));
}

/** A side with no move passes at once, so the side to move has none only when the game is over. */
export function place(position: Position, square: number): Position {
  const { toMove } = position;
  let { cells } = position;
  for (const turned of [square, ...flips(position, square)])
    cells = cells.slice(0, turned) + toMove + cells.slice(turned + 1);
  const next: Position = { cells, toMove: toMove === 'X' ? 'O' : 'X' };
  return canMove(next) ? next : { cells, toMove };
}

/** The model's discs less the opponent's, on the given squares. */
export function lead({ cells }: Position, squares: number[] = SQUARES): number {
  const count = (disc: Disc): number => squares.filter((square) => cells[square] === disc).length;
  return count('X') - count('O');
}
