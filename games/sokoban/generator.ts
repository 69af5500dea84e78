import { range } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { begin, floorFrom, type Position } from './rules.ts';
import { movesToSolve } from './solver.ts';

const SIZE = 6;
const MOST_INNER_WALLS = 4;
const SHORTEST_SOLUTION = 4;

const INSIDE = range(SIZE * SIZE).filter((square) =>
  [Math.floor(square / SIZE), square % SIZE].every((line) => line > 0 && line < SIZE - 1),
);

/** Draws rooms until one has a connected floor and the solver finds a solution that is not trivial. */
export function generate(seed: number): Position {
  const random = seeded('sokoban', seed);
  for (;;) {
    const floor = random.shuffle(INSIDE).slice(random.below(MOST_INNER_WALLS + 1));
    const [player, box, goal] = floor;
    const walls = range(SIZE * SIZE).map((square) => !floor.includes(square));
    const position = begin({ width: SIZE, walls, goals: [goal], start: { player, boxes: [box] } });
    const length = floorFrom(position.room, player).size === floor.length ? movesToSolve(position) : 0;
    if (Number.isFinite(length) && length >= SHORTEST_SOLUTION) return position;
  }
}
