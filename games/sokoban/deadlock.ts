/** Positions that are lost for a reason that needs no search. It never errs, and it misses other lost positions. */
import { holds, MOVES, type Position, type Room, stride } from './rules.ts';

const liveSquares = new WeakMap<Room, Set<number>>();

/** The squares from which a box alone in the room could be pushed to a goal. Any other is a dead square. */
function liveSquaresOf(room: Room): Set<number> {
  const known = liveSquares.get(room);
  if (known) return known;
  const live = new Set(room.goals);
  for (const square of live) {
    for (const move of MOVES) {
      const box = square + stride(room, move);
      const player = square + 2 * stride(room, move);
      if (room.walls[box] === false && room.walls[player] === false) live.add(box);
    }
  }
  liveSquares.set(room, live);
  return live;
}

/** The boxes that can never move again, except onto a dead square: all of them, less those that are found to be free. */
function frozenBoxes({ room, boxes }: Position, live: Set<number>): Set<number> {
  const frozen = new Set(boxes);
  const blocks = (square: number): boolean => room.walls[square] !== false || frozen.has(square);
  const movesAlong = (box: number, step: number): boolean =>
    !blocks(box - step) && !blocks(box + step) && (live.has(box - step) || live.has(box + step));
  const unchecked = [...boxes];
  for (let box = unchecked.pop(); box !== undefined; box = unchecked.pop()) {
    if (!frozen.has(box) || !(movesAlong(box, 1) || movesAlong(box, room.width))) continue;
    frozen.delete(box);
    for (const move of MOVES) unchecked.push(box + stride(room, move));
  }
  return frozen;
}

/** Whether a box stands on a dead square, or is frozen off its goal. */
export function isDeadlocked(position: Position): boolean {
  const { room, boxes } = position;
  const live = liveSquaresOf(room);
  if (boxes.some((box) => !live.has(box))) return true;
  return [...frozenBoxes(position, live)].some((box) => !holds(room.goals, box));
}
