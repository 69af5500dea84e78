/** Examples from a game. The rules say what is right: a move that the probe would call correct. */

import type { Game, Move } from '../../../games/game.ts';
import { correctMoves } from '../../../games/rules.ts';
import { failedByState } from '../../../transcripts/history.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import { failingMoves } from '../../arena/failed-step.ts';
import type { Match } from '../../arena/judge.ts';
import type { GameSetup } from '../../arena/setup.ts';
import { fingerprint } from '../../core/hash.ts';
import type { ChatPrompt } from '../../core/message.ts';
import { seeded } from '../../core/random.ts';
import { type Example, leftOut, type Outcome } from './example.ts';

type Names = Pick<Example, 'id' | 'group'>;

/** A game's own key may tell positions apart only within one episode, as Sokoban's leaves out the walls. */
export function boardName(game: Game, position: unknown): string {
  return `${game.name} ${fingerprint(game.draw(position).cells)}`;
}

function exampleAt(setup: GameSetup, match: Match, right: Move): Omit<Example, 'id' | 'group' | 'kind'> {
  const { game, dialect } = setup;
  const board = boardName(game, match.position);
  const tried = failedByState(match.steps).get(game.key(match.position));
  const untried = failingMoves(game, match.position).filter((move) => !tried?.has(move));
  return {
    board,
    prompt: verbatimPrompt(setup, match) as ChatPrompt,
    right: dialect.write(right),
    otherWrong: untried.length > 0 ? dialect.write(seeded('wrong', board).pick(untried)) : undefined,
    accepted: game.safe(match.position).map((move) => dialect.write(move)),
  };
}

/** The match has just had a failure. `correct` is the move to choose, where an item names one. */
export function correctionIn(setup: GameSetup, match: Match, names: Names, correct?: Move): Outcome {
  const { game } = setup;
  const { action, failure } = match.steps[match.steps.length - 1];
  const rightMoves = correctMoves(game, match.position);
  if (!failure || (correct !== undefined && !rightMoves.includes(correct)))
    return leftOut('failure', "the game's rules do not bear out the item");
  if (rightMoves.length === 0) return leftOut('failure', 'every move there loses');
  if (!action.trim()) return leftOut('failure', 'the reply was empty');
  const right = correct ?? seeded('right', boardName(game, match.position)).pick(rightMoves);
  return { ...names, kind: 'correction', ...exampleAt(setup, match, right), repeat: action };
}

/** The last move went through. It, or one that failed just before it, may be right at the new position. */
function rightAgain({ game, dialect }: GameSetup, { steps, position }: Match): Move | undefined {
  if (steps.length === 0 || steps[steps.length - 1].failure || game.result(position)) return undefined;
  const successBefore = steps.slice(0, -1).findLastIndex(({ failure }) => !failure);
  const made = steps.slice(successBefore + 1).flatMap(({ action }) => dialect.read(action).moves);
  const rightMoves = correctMoves(game, position);
  return made.find((move) => rightMoves.includes(move));
}

/** Only the last of the matches that has such a move gives an example. In Connect Four nearly every one has. */
export function againIn(setup: GameSetup, matches: Match[], names: Names): Example[] {
  for (const match of matches.toReversed()) {
    const move = rightAgain(setup, match);
    if (move !== undefined) return [{ ...names, kind: 'again', ...exampleAt(setup, match, move) }];
  }
  return [];
}
