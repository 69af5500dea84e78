/** The seeded pool of decision points. It depends on the game and the seed alone. */

import type { Game, Move } from '../../../games/game.ts';
import { opening } from '../../../games/opening.ts';
import { correctMoves, judgeMove } from '../../../games/rules.ts';
import { failingMoves } from '../../arena/failed-step.ts';
import { boardText } from '../../core/board.ts';
import { InputError } from '../../core/errors.ts';
import { range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';

/** Small models write no moves until they have seen about three. */
const SHORTEST_PREFIX = 3;
const LONGEST_PREFIX = 6;
const TRIES = 5000;
/** The search for the wanted side of the split gives up after so many items of the other side, or so many draws. */
const MOST_MISSES = 200;
const MOST_DRAWS = 3000;

export interface Decision {
  id: string;
  game: Game;
  /** The seed of the room and of the opponent. */
  seed: number;
  prefix: Move[];
  /** Every move that the prefix spells out: the opponent's too. */
  shown: Move[];
  position: unknown;
  correct: Move;
  /** Both fail for the same reason, so that sources can be compared like for like. */
  failed: Record<'perturbed' | 'random', Move>;
}

export function failureKinds(game: Game): string[] {
  return Object.keys(game.wording).flatMap((key) => /^reason\.(.+)/.exec(key)?.[1] ?? []);
}

type Drawn = Omit<Decision, 'id'>;

function draw(game: Game, kind: string | undefined, names: number[]): Drawn | undefined {
  const random = seeded('position', game.name, ...names);
  const seed = random.below(2 ** 31);
  const length = SHORTEST_PREFIX + random.below(LONGEST_PREFIX - SHORTEST_PREFIX + 1);
  const { moves: prefix, answers, position } = opening(game, game.start(seed), { length, opponent: 'random', seed });
  // An opening can run into a dead end.
  if (prefix.length < SHORTEST_PREFIX && kind !== undefined) return undefined;
  const good = correctMoves(game, position);
  if (good.length === 0) return undefined;
  const correct = random.pick(good);
  const ofKind = (move: Move): boolean => {
    const { reason } = judgeMove(game, position, move);
    return reason !== undefined && reason === (kind ?? reason);
  };
  const slips = game.neighbours(correct).filter(ofKind);
  if (slips.length === 0) return undefined;
  const failed = {
    perturbed: random.pick(slips),
    random: random.pick(failingMoves(game, position).filter(ofKind)),
  };
  return { game, seed, prefix, shown: [...prefix, ...answers], position, correct, failed };
}

const boardOf = ({ game, position }: Drawn): string => boardText(game.draw(position));

export function isInPrefix({ shown }: Drawn, move: Move | null): boolean {
  return move !== null && shown.includes(move);
}

/** For one place in the pool: the first new board on the wanted side of the split, or else the first new board of all. */
function firstOnSide(
  game: Game,
  seed: number,
  place: number,
  boards: Set<string>,
  inPrefix?: boolean,
): Drawn | undefined {
  const kinds = failureKinds(game);
  let first: Drawn | undefined;
  let misses = 0;
  for (let attempt = 0; attempt < 2 * TRIES; attempt++) {
    // A kind that no slip reaches, as may be in a user's game, gives way to any other.
    const drawn = draw(game, attempt < TRIES ? kinds[place % kinds.length] : undefined, [seed, place, attempt]);
    if (drawn && !boards.has(boardOf(drawn))) {
      if (inPrefix === undefined || isInPrefix(drawn, drawn.failed.perturbed) === inPrefix) return drawn;
      first ??= drawn;
      misses++;
    }
    if (first && (misses >= MOST_MISSES || attempt >= MOST_DRAWS)) break;
  }
  return first;
}

/**
 * The kinds of failure take turns. Within a kind, so do items whose failed move already stands in the prefix and items
 * whose move does not, where the kind has both. So any start of the pool is balanced. No board comes twice.
 */
export function decisions(game: Game, seed: number, count: number): Decision[] {
  const kinds = failureKinds(game);
  const boards = new Set<string>();
  // A user's game may have a kind with one side only, and not say so. That side is searched for once.
  const found = new Set<string>();
  const unreachable = new Set<string>();
  const pool: Decision[] = [];
  for (const place of range(count)) {
    const kind = place % kinds.length;
    const inPrefix = (Math.floor(place / kinds.length) + kind) % 2 === 1;
    const side = `${kind} ${inPrefix}`;
    const isSettled = game.playedBefore?.[kinds[kind]] !== undefined || unreachable.has(side);
    const wanted = isSettled ? undefined : inPrefix;
    const drawn = firstOnSide(game, seed, place, boards, wanted);
    if (!drawn)
      throw new InputError(`${game.title} gave only ${place} distinct positions with a failing move. Ask for fewer.`);
    if (isInPrefix(drawn, drawn.failed.perturbed) === inPrefix) found.add(side);
    else if (!found.has(side)) unreachable.add(side);
    boards.add(boardOf(drawn));
    pool.push({ id: `${game.name}-${`${place + 1}`.padStart(4, '0')}`, ...drawn });
  }
  return pool;
}
