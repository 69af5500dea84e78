import { seeded } from '../src/core/random.ts';
import type { Opponent } from '../src/core/settings.ts';
import type { Game, Move } from './game.ts';
import { opponentTurn } from './opponents.ts';
import { positionAfter } from './rules.ts';

const TRIES = 20;

export interface Opening<Position> {
  moves: Move[];
  /** What the opponent played in between. */
  answers: Move[];
  position: Position;
  /** The keys of the start, and of the position after each move and its answer. */
  visited: string[];
}

export interface OpeningChoice {
  length: number;
  opponent: Opponent;
  seed: number;
}

/** Whether play can go on from here without losing. */
export function isOpen<P>(game: Game<P>, position: P): boolean {
  return !game.result(position) && game.safe(position).length > 0;
}

/**
 * Seeded moves that neither end nor lose the game. There are fewer than asked for only where no more were found.
 * An opening never steps straight back and never returns to a position, since models continue such a pattern.
 */
export function opening<P>(game: Game<P>, start: P, { length, opponent, seed }: OpeningChoice): Opening<P> {
  const random = seeded('opening', game.name, seed);

  function extended({ moves, answers, position, visited }: Opening<P>): Opening<P> | undefined {
    for (const move of random.shuffle(game.safe(position))) {
      const next = opponentTurn(game, positionAfter(game, position, move), opponent, seed);
      const key = game.key(next.position);
      const undoes = visited.includes(key) || (moves.length > 0 && game.opposite?.(move) === moves.at(-1));
      if (!isOpen(game, next.position) || undoes) continue;
      return {
        moves: [...moves, move],
        answers: [...answers, ...next.moves],
        position: next.position,
        visited: [...visited, key],
      };
    }
    return undefined;
  }

  const empty: Opening<P> = { moves: [], answers: [], position: start, visited: [game.key(start)] };
  function drawOpening(): Opening<P> {
    let line = empty;
    while (line.moves.length < length) {
      const longer = extended(line);
      if (!longer) break;
      line = longer;
    }
    return line;
  }

  let longest = empty;
  for (let attempt = 0; attempt < TRIES && longest.moves.length < length; attempt++) {
    const line = drawOpening();
    if (line.moves.length > longest.moves.length) longest = line;
  }
  return longest;
}
