import { seeded } from '../src/core/random.ts';
import type { Opponent } from '../src/core/settings.ts';
import type { Game, Move } from './game.ts';
import { opponentTurn } from './opponents.ts';
import { after } from './rules.ts';

const TRIES = 20;

export interface Opening<Position> {
  moves: Move[];
  /** What the opponent played in between. */
  answers: Move[];
  position: Position;
}

/** Seeded moves that neither end nor lose the game. There are fewer than asked for only where no more were found. */
export function opening<P>(game: Game<P>, start: P, length: number, opponent: Opponent, seed: number): Opening<P> {
  const random = seeded('opening', game.name, seed);
  const open = (position: P): boolean => !game.result(position) && game.safe(position).length > 0;

  function extended({ moves, answers, position }: Opening<P>): Opening<P> | undefined {
    for (const move of random.shuffle(game.safe(position))) {
      const next = opponentTurn(game, after(game, position, move), opponent, seed);
      if (open(next.position))
        return { moves: [...moves, move], answers: [...answers, ...next.moves], position: next.position };
    }
    return undefined;
  }

  const empty: Opening<P> = { moves: [], answers: [], position: start };
  let longest = empty;
  for (let attempt = 0; attempt < TRIES && longest.moves.length < length; attempt++) {
    for (let line = extended(empty); line; line = line.moves.length < length ? extended(line) : undefined) {
      if (line.moves.length > longest.moves.length) longest = line;
    }
  }
  return longest;
}
