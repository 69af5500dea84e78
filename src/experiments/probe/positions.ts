/** The seeded pool of decision points. It depends on the game and the seed alone. */
import type { Game, Move } from '../../../games/game.ts';
import { opening } from '../../../games/opening.ts';
import { rule } from '../../../games/rules.ts';
import { failingMoves } from '../../arena/failure.ts';
import { boardText } from '../../core/board.ts';
import { InputError } from '../../core/errors.ts';
import { seeded } from '../../core/random.ts';

/** Small models write no moves until they have seen about three. */
const SHORTEST_PREFIX = 3;
const LONGEST_PREFIX = 6;
const TRIES = 5000;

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

function draw(game: Game, kind: string | undefined, ...names: (string | number)[]): Omit<Decision, 'id'> | undefined {
  const random = seeded('position', game.name, ...names);
  const seed = random.below(2 ** 31);
  const length = SHORTEST_PREFIX + random.below(LONGEST_PREFIX - SHORTEST_PREFIX + 1);
  const { moves: prefix, answers, position } = opening(game, game.start(seed), length, 'random', seed);
  const good = game.best?.(position) ?? game.safe(position);
  if (good.length === 0) return undefined;
  const correct = random.pick(good);
  const ofKind = (move: Move): boolean => {
    const { reason } = rule(game, position, move);
    return reason !== undefined && reason === (kind ?? reason);
  };
  const slips = game.neighbours(correct).filter(ofKind);
  if (slips.length === 0) return undefined;
  const failed = {
    perturbed: random.pick(slips),
    random: random.pick(failingMoves({ game }, position).filter(ofKind)),
  };
  return { game, seed, prefix, shown: [...prefix, ...answers], position, correct, failed };
}

/** The kinds of failure take turns, so any start of the pool is balanced. No board comes twice. */
export function decisions(game: Game, seed: number, count: number): Decision[] {
  const kinds = failureKinds(game);
  const boards = new Set<string>();
  const pool: Decision[] = [];
  for (let attempt = 0; pool.length < count; attempt++) {
    if (attempt === 2 * TRIES)
      throw new InputError(
        `${game.title} gave only ${pool.length} distinct positions with a failing move. Ask for fewer.`,
      );
    // A kind that no slip reaches, as may be in a user's game, gives way to any other.
    const decision = draw(
      game,
      attempt < TRIES ? kinds[pool.length % kinds.length] : undefined,
      seed,
      pool.length,
      attempt,
    );
    const board = decision && boardText(game.draw(decision.position));
    if (!decision || !board || boards.has(board)) continue;
    boards.add(board);
    pool.push({ id: `${game.name}-${`${pool.length + 1}`.padStart(4, '0')}`, ...decision });
    attempt = -1;
  }
  return pool;
}
