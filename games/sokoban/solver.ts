/** Exhaustive search: for each position that play can reach, the fewest moves that solve it. */
import { begin, isSolved, MOVES, type Pieces, type Position, type Room, step } from './rules.ts';

export const STATE_LIMIT = 200_000;

/** A position that is absent cannot be solved. `undefined` is a room with too many positions to search. */
type Distances = Map<string, number> | undefined;

const searched = new WeakMap<Room, Distances>();

const keyOf = ({ player, boxes }: Pieces): string => String.fromCharCode(player, ...boxes);

/** A box in a corner never moves again, so what follows from there need not be searched. */
function cornered({ room: { walls, width, goals }, boxes }: Position): boolean {
  return boxes.some(
    (box) => (walls[box - 1] || walls[box + 1]) && (walls[box - width] || walls[box + width]) && !goals.includes(box),
  );
}

function search(room: Room): Distances {
  const start = begin(room);
  const sources = new Map<string, string[]>([[keyOf(start), []]]);
  const distances = new Map<string, number>();
  for (let frontier = [start]; frontier.length > 0; ) {
    const next: Position[] = [];
    for (const position of frontier) {
      const key = keyOf(position);
      if (isSolved(position)) distances.set(key, 0);
      for (const move of distances.has(key) ? [] : MOVES) {
        const played = step(position, move);
        if ('illegal' in played || (played.position.boxes !== position.boxes && cornered(played.position))) continue;
        const target = keyOf(played.position);
        if (sources.get(target)?.push(key)) continue;
        sources.set(target, [key]);
        next.push(played.position);
      }
      if (sources.size > STATE_LIMIT) return undefined;
    }
    frontier = next;
  }
  // A Map is walked in order of insertion, which makes this a breadth-first search back from the solved positions.
  for (const [key, distance] of distances) {
    for (const source of sources.get(key) ?? []) if (!distances.has(source)) distances.set(source, distance + 1);
  }
  return distances;
}

function distancesOf(room: Room): Distances {
  if (!searched.has(room)) searched.set(room, search(room));
  return searched.get(room);
}

export function isSearchable(room: Room): boolean {
  return distancesOf(room) !== undefined;
}

/** Infinite for a position that cannot be solved, or whose room cannot be searched. */
export function movesToSolve(position: Position): number {
  return distancesOf(position.room)?.get(keyOf(position)) ?? Number.POSITIVE_INFINITY;
}
