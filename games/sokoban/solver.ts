/** Exhaustive search: for each position that play can reach, the fewest moves that solve it. */
import { begin, holds, isSolved, MOVES, type Position, type Room, step } from './rules.ts';

const STATE_LIMIT = 200_000;

/** How many boxes the search may handle over all its pushes. Only a level with dozens of boxes meets this first. */
const BOX_LIMIT = 10_000_000;

interface SearchedRoom {
  /** A number for each arrangement of the boxes, so that a position's key is one number however many boxes it has. */
  arrangements: Map<string, number>;
  /** A position that is absent cannot be solved. */
  distances: Map<number, number>;
}

/** `undefined` is a room with too many positions to search. */
const searched = new WeakMap<Room, SearchedRoom | undefined>();

const spell = (boxes: readonly number[]): string => String.fromCharCode(...boxes);
const keyOf = (arrangement: number, { room, player }: Position): number => arrangement * room.walls.length + player;

/** A box in a corner never moves again, so what follows from there need not be searched. */
function cornered({ room: { walls, width, goals }, boxes }: Position): boolean {
  return boxes.some(
    (box) => (walls[box - 1] || walls[box + 1]) && (walls[box - width] || walls[box + width]) && !holds(goals, box),
  );
}

function search(room: Room): SearchedRoom | undefined {
  const start = begin(room);
  const arrangements = new Map([[spell(start.boxes), 0]]);
  const sources = new Map<number, number[]>([[keyOf(0, start), []]]);
  const distances = new Map<number, number>();
  let boxesHandled = 0;

  function arrangementOf({ boxes }: Position): number {
    const spelled = spell(boxes);
    if (!arrangements.has(spelled)) arrangements.set(spelled, arrangements.size);
    return arrangements.get(spelled) as number;
  }

  let frontier = [{ position: start, arrangement: 0 }];
  while (frontier.length > 0) {
    const next: typeof frontier = [];
    for (const { position, arrangement } of frontier) {
      const key = keyOf(arrangement, position);
      if (isSolved(position)) {
        distances.set(key, 0);
        continue;
      }
      for (const move of MOVES) {
        const played = step(position, move);
        if ('illegal' in played) continue;
        const pushed = played.position.boxes !== position.boxes;
        if (pushed) boxesHandled += position.boxes.length;
        if (pushed && cornered(played.position)) continue;
        const reached = {
          position: played.position,
          arrangement: pushed ? arrangementOf(played.position) : arrangement,
        };
        const target = keyOf(reached.arrangement, reached.position);
        const known = sources.get(target);
        if (known) {
          known.push(key);
          continue;
        }
        sources.set(target, [key]);
        next.push(reached);
      }
      if (sources.size > STATE_LIMIT || boxesHandled > BOX_LIMIT) return undefined;
    }
    frontier = next;
  }
  // A Map is walked in order of insertion, which makes this a breadth-first search back from the solved positions.
  for (const [key, distance] of distances) {
    for (const source of sources.get(key) ?? []) if (!distances.has(source)) distances.set(source, distance + 1);
  }
  return { arrangements, distances };
}

function searchOf(room: Room): SearchedRoom | undefined {
  if (!searched.has(room)) searched.set(room, search(room));
  return searched.get(room);
}

export function isSearchable(room: Room): boolean {
  return searchOf(room) !== undefined;
}

/** Infinite for a position that cannot be solved, or whose room cannot be searched. */
export function movesToSolve(position: Position): number {
  const found = searchOf(position.room);
  const arrangement = found?.arrangements.get(spell(position.boxes));
  const distance = arrangement === undefined ? undefined : found?.distances.get(keyOf(arrangement, position));
  return distance ?? Number.POSITIVE_INFINITY;
}
