import { seeded } from '../src/core/random.ts';
import type { Opponent } from '../src/core/settings.ts';
import type { Game, Move, Opposition } from './game.ts';
import { positionAfter } from './rules.ts';

const WIN = 1e6;

/** The model's worth of a position, by alpha-beta. A win counts for more the sooner it comes. */
function search<P>(
  game: Game<P>,
  sides: Opposition<P>,
  position: P,
  depth: number,
  floor: number,
  ceiling: number,
): number {
  const result = game.result(position);
  if (result) return result === 'drawn' ? 0 : (result === 'lost' ? -1 : 1) * (WIN + depth);
  if (depth === 0) return sides.value(position);
  const minimizing = sides.opponentToMove(position);
  let low = floor;
  let high = ceiling;
  for (const move of game.legal(position)) {
    const value = search(game, sides, positionAfter(game, position, move), depth - 1, low, high);
    if (minimizing) high = Math.min(high, value);
    else low = Math.max(low, value);
    if (low >= high) break;
  }
  return minimizing ? high : low;
}

/** The moves with the highest score. */
export function highest(moves: Move[], score: (move: Move) => number): Move[] {
  const scores = moves.map(score);
  const best = Math.max(...scores);
  return moves.filter((_, index) => scores[index] === best);
}

function choices<P>(game: Game<P>, sides: Opposition<P>, position: P, opponent: Opponent): Move[] {
  if (opponent === 'random') return game.legal(position);
  if (opponent === 'greedy') return sides.greedy(position);
  const worth = (move: Move): number =>
    -search(game, sides, positionAfter(game, position, move), sides.searchDepth - 1, -2 * WIN, 2 * WIN);
  return highest(game.legal(position), worth);
}

export function opponentMoves<P>(game: Game<P>, position: P): boolean {
  return !game.result(position) && (game.opposition?.opponentToMove(position) ?? false);
}

/** Chance depends on the seed and the position alone, so every harness meets the same opponent. */
export function opponentMove<P>(game: Game<P>, position: P, opponent: Opponent, seed: number): Move {
  const options = choices(game, game.opposition as Opposition<P>, position, opponent);
  return seeded('opponent', seed, game.key(position)).pick(options);
}

/** All that the opponent plays before the model moves again: none in a puzzle, several after a pass. */
export function opponentTurn<P>(
  game: Game<P>,
  from: P,
  opponent: Opponent,
  seed: number,
): { moves: Move[]; position: P } {
  const moves: Move[] = [];
  let position = from;
  while (opponentMoves(game, position)) {
    moves.push(opponentMove(game, position, opponent, seed));
    position = positionAfter(game, position, moves[moves.length - 1]);
  }
  return { moves, position };
}
