/** What a reply would do, by the rules of its environment. */

import type { Move } from '../../games/game.ts';
import { bareReply, judgeMove, positionAfter } from '../../games/rules.ts';
import type { ParsedReply, ReplyEffect } from '../../transcripts/dialect.ts';
import type { Step, Try } from '../../transcripts/history.ts';
import { say } from '../../transcripts/say.ts';
import { type Reply, writtenIn } from '../core/message.ts';
import type { Verdict } from '../core/settings.ts';
import { type ParsedCalls, readCalls } from './calls.ts';
import type { Setup } from './setup.ts';

/** An episode in progress, as a value. */
export interface Match {
  position: unknown;
  /** The opening's moves too. */
  steps: Step[];
  /** How many of them count toward the turn limit. */
  turns: number;
  /** Moves spent, rejected ones included. */
  spent: number;
  /** Whether anything in the last reply failed. */
  hasJustFailed?: boolean;
}

export interface MoveResult {
  move: Move;
  /** Where it was tried. */
  position: unknown;
  verdict: Verdict;
  reason?: string;
  /** What an environment with no board said to it. */
  said?: string;
  failed: boolean;
}

export interface Judgement extends ParsedReply, Partial<Pick<ParsedCalls, 'words' | 'calls'>> {
  reply: string;
  results: MoveResult[];
  /** With two moves, the first failure's. */
  verdict: Verdict;
  reason?: string;
  failed: boolean;
  /** After the reply, and before the opponent's answer. */
  position: unknown;
}

/** A move, or an unreadable reply, at a position. No move begins with a line break. */
export function tryOf({ environment }: Setup, position: unknown, what: { move: Move } | { reply: string }): Try {
  const action = 'move' in what ? what.move : `\nunreadable: ${bareReply(what.reply)}`;
  return { state: environment.key(position), action };
}

/** Only a game can tell that a move loses. Its `position` is the one after the move. */
function ruling({ environment, game }: Setup, position: unknown, move: Move): Omit<MoveResult, 'move' | 'failed'> {
  if (game) return judgeMove(game, position, move);
  const played = environment.play(position, move);
  return 'illegal' in played
    ? { verdict: 'illegal', reason: played.illegal, position: played.position ?? position }
    : { verdict: 'legal', ...played };
}

export function tryMoves(setup: Setup, from: unknown, moves: Move[]): { results: MoveResult[]; position: unknown } {
  const results: MoveResult[] = [];
  let position = from;
  for (const move of moves) {
    if (setup.environment.result(position)) break;
    const { verdict, reason, said, position: next } = ruling(setup, position, move);
    const failed = verdict === 'illegal' || (verdict === 'losing' && setup.settings.takeback);
    results.push({ move, position, verdict, reason, said, failed });
    // A call that fails changes nothing in the world, and a tool may still remember it.
    if (!failed || !setup.game) position = next;
  }
  return { results, position };
}

export function judge(setup: Setup, match: Match, given: string | Reply): Judgement {
  const reply = writtenIn(given);
  const reading = setup.task ? readCalls(setup.task, given) : setup.dialect.read(reply);
  const moves = reading.moves.slice(0, setup.dialect.budget - match.spent);
  const { results, position } = tryMoves(setup, match.position, moves);
  const decisive =
    results.find(({ failed }) => failed) ?? results.find(({ verdict }) => verdict !== 'legal') ?? results[0];
  const { verdict, reason, failed } = decisive ?? { verdict: 'unreadable', reason: undefined, failed: true };
  // Two replies whose calls fail are a repeat if the calls are the same, however they are spelled.
  const answer = setup.task ? decisive?.move || undefined : reading.answer;
  return { ...reading, reply, answer, results, position, verdict, reason, failed };
}

/** A game names its reasons, and its wording spells them. Any other environment gives its own words. */
export function reasonText({ game, wording }: Setup, { reason }: Pick<Judgement, 'reason'>): string | undefined {
  return game && reason ? say(wording, `${game.name}.reason.${reason}`) : reason;
}

/** Whether the reply failed and left the position as it was. Of two moves, one may have gone through. */
export function changedNothing({ results }: Judgement): boolean {
  return results.every(({ failed }) => failed);
}

export function failedTriesOf(setup: Setup, match: Match, judgement: Judgement): Try[] {
  if (judgement.verdict === 'unreadable') return [tryOf(setup, match.position, judgement)];
  return judgement.results.filter(({ failed }) => failed).map((result) => tryOf(setup, result.position, result));
}

export function effectOf(setup: Setup, match: Match, judgement: Judgement, opponent: Move[]): ReplyEffect {
  const { results } = judgement;
  return {
    positions: [...results.map(({ position }) => position), judgement.position],
    opponent,
    said: results[0]?.said,
    position: opponent.reduce((position, move) => positionAfter(setup.environment, position, move), judgement.position),
    turns: match.steps.length + 1,
    spent: match.spent + results.length,
  };
}
