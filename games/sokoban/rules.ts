import type { Played } from '../environment.ts';
import type { Move } from '../game.ts';

/** What never moves. Squares are numbered along the rows, and walls close in all that the player can reach. */
export interface Room {
  readonly width: number;
  readonly walls: readonly boolean[];
  /** In rising order. */
  readonly goals: readonly number[];
  /** Where play begins; the solver searches from here. */
  readonly start: Pieces;
}

export interface Pieces {
  readonly player: number;
  /** In rising order. */
  readonly boxes: readonly number[];
}

export interface Position extends Pieces {
  readonly room: Room;
}

export const MOVES: readonly Move[] = ['U', 'D', 'L', 'R'];

export function stride({ width }: Pick<Room, 'width'>, move: Move): number {
  return [-width, width, -1, 1][MOVES.indexOf(move)];
}

export function begin(room: Room): Position {
  return { room, ...room.start };
}

/** Whether a list of squares in rising order has this one. A level can have thousands of boxes. */
export function holds(squares: readonly number[], square: number): boolean {
  let low = 0;
  let high = squares.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (squares[middle] < square) low = middle + 1;
    else high = middle;
  }
  return squares[low] === square;
}

export function boxesOnGoals({ room, boxes }: Position): number {
  return boxes.filter((box) => holds(room.goals, box)).length;
}

export function isSolved({ room, boxes }: Position): boolean {
  return boxes.every((box, index) => room.goals[index] === box);
}

export function step(position: Position, move: Move): Played<Position> {
  const { room, boxes } = position;
  const player = position.player + stride(room, move);
  if (room.walls[player]) return { illegal: 'wall' };
  if (!holds(boxes, player)) return { position: { room, player, boxes } };
  const beyond = player + stride(room, move);
  if (room.walls[beyond] || holds(boxes, beyond)) return { illegal: 'blocked' };
  return {
    position: { room, player, boxes: boxes.map((box) => (box === player ? beyond : box)).sort((a, b) => a - b) },
  };
}

/** The squares that the player could walk to if there were no boxes. One outside the grid means an open wall. */
export function floorFrom(room: Pick<Room, 'width' | 'walls'>, player: number): Set<number> {
  const reached = new Set([player]);
  for (const square of reached) {
    if (room.walls[square] === undefined) continue;
    for (const move of MOVES) if (!room.walls[square + stride(room, move)]) reached.add(square + stride(room, move));
  }
  return reached;
}

/** One symbol a square, from a list of: wall, floor, goal, box, box on a goal, player, player on a goal. */
export function drawWith(symbols: string, { room, player, boxes }: Position): string {
  const [wall, floor, goal, box, boxOnGoal, playerOnFloor, playerOnGoal] = symbols;
  function symbolAt(isWall: boolean, square: number): string {
    if (isWall) return wall;
    const isGoal = holds(room.goals, square);
    if (square === player) return isGoal ? playerOnGoal : playerOnFloor;
    if (holds(boxes, square)) return isGoal ? boxOnGoal : box;
    return isGoal ? goal : floor;
  }
  return room.walls.map(symbolAt).join('');
}
