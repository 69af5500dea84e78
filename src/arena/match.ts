/** A game in progress, as a value: replies in, verdicts and the record of attempts out. It calls no model. */

import type { Move } from '../../games/game.ts';
import { opening } from '../../games/opening.ts';
import { opponentTurn } from '../../games/opponents.ts';
import { bareReply, judgeMove, positionAfter } from '../../games/rules.ts';
import type { Attempt } from '../../harnesses/harness.ts';
import type { Records } from '../../transcripts/conditions.ts';
import type { ParsedReply, ReplyEffect } from '../../transcripts/dialect.ts';
import { say } from '../../transcripts/say.ts';
import { noteWithEnding, withEnding, withEndingFilled } from '../../transcripts/wording.ts';
import { unique } from '../core/lists.ts';
import type { Outcome, Verdict } from '../core/settings.ts';
import type { Setup } from './setup.ts';

export interface Match {
  position: unknown;
  /** The opening's moves too. */
  attempts: Attempt[];
  /** How many of them count toward the turn limit. */
  turns: number;
  /** Moves spent, rejected ones included. */
  spent: number;
  /** What has failed, each as `tried` names it. */
  failures: Set<string>;
  failedAt: Set<string>;
}

export interface MoveResult {
  move: Move;
  /** Where it was tried. */
  position: unknown;
  verdict: Verdict;
  reason?: string;
  failed: boolean;
}

export interface Judgement extends ParsedReply {
  reply: string;
  steps: MoveResult[];
  /** With two moves, the first failure's. */
  verdict: Verdict;
  reason?: string;
  failed: boolean;
  /** After the reply, and before the opponent's answer. */
  position: unknown;
}

export function startMatch({ start }: Setup): Match {
  return { position: start, attempts: [], turns: 0, spent: 0, failures: new Set(), failedAt: new Set() };
}

/** Names a move, or an unreadable reply, at a position. */
export function attemptKey({ game }: Setup, position: unknown, what: { move: Move } | { reply: string }): string {
  return `${game.key(position)} ${'move' in what ? `move ${what.move}` : `reply ${bareReply(what.reply)}`}`;
}

export function tryMoves(
  { game, settings }: Setup,
  from: unknown,
  moves: Move[],
): { steps: MoveResult[]; position: unknown } {
  const steps: MoveResult[] = [];
  let position = from;
  for (const move of moves) {
    if (game.result(position)) break;
    const { verdict, reason, position: next } = judgeMove(game, position, move);
    const failed = verdict === 'illegal' || (verdict === 'losing' && settings.takeback);
    steps.push({ move, position, verdict, reason, failed });
    if (!failed) position = next;
  }
  return { steps, position };
}

export function judge(setup: Setup, match: Match, reply: string): Judgement {
  const reading = setup.dialect.read(reply);
  const { steps, position } = tryMoves(
    setup,
    match.position,
    reading.moves.slice(0, setup.dialect.budget - match.spent),
  );
  const decisive = steps.find(({ failed }) => failed) ?? steps.find(({ verdict }) => verdict !== 'legal') ?? steps[0];
  const { verdict, reason, failed } = decisive ?? { verdict: 'unreadable', reason: undefined, failed: true };
  return { ...reading, reply, steps, position, verdict, reason, failed };
}

export function reasonText({ game, wording }: Setup, { reason }: Pick<Judgement, 'reason'>): string | undefined {
  return reason && say(wording, `${game.name}.reason.${reason}`);
}

/** Whether the reply failed and left the position as it was. Of two moves, one may have gone through. */
export function changedNothing({ steps }: Judgement): boolean {
  return steps.every(({ failed }) => failed);
}

function effectOf(setup: Setup, match: Match, judgement: Judgement, opponent: Move[]): ReplyEffect {
  return {
    steps: [...judgement.steps.map(({ position }) => position), judgement.position],
    opponent,
    position: opponent.reduce((position, move) => positionAfter(setup.game, position, move), judgement.position),
    turns: match.attempts.length + 1,
    spent: match.spent + judgement.steps.length,
  };
}

export type FailureRecords = Records &
  Required<Pick<Records, 'neutral' | 'abstract' | 'echo'>> & {
    /** The observation in play. It is `fail`, except where the format has a message of its own. */
    played: string;
  };

/** What a variant's `ending` may name. `failed` is the moves that have failed since the last one that went through. */
function endingValues({ game, dialect, wording }: Setup, match: Match, judgement: Judgement): Record<string, string> {
  const sinceSuccess = match.attempts.slice(match.attempts.findLastIndex(({ failure }) => !failure) + 1);
  const failed = [...sinceSuccess.flatMap(({ action }) => dialect.read(action).moves), ...judgement.moves];
  const spelled = (moves: Move[]): string => moves.map(dialect.spell).join('; ') || 'none';
  return {
    failed: spelled(unique(failed)),
    moves: spelled(game.legal(match.position)),
    rules: say(wording, `${game.name}.rules`),
    notation: dialect.notation,
  };
}

/** All that might be said of a reply that changed nothing. */
export function recordsOf(setup: Setup, match: Match, judgement: Judgement): FailureRecords {
  const { dialect } = setup;
  const wording = withEndingFilled(setup.wording, endingValues(setup, match, judgement));
  const { verdict, action, scored, answer } = judgement;
  const effect = effectOf(setup, match, judgement, []);
  const respond = (message: string): string => dialect.respond(effect, message);
  const values = { reason: reasonText(setup, judgement) ?? '', notation: dialect.notation };
  const number = match.attempts.filter(({ failure }) => failure).length + 1;
  const error = withEnding(wording, say(wording, `error.${verdict}`, values));
  const echo = say(wording, `echo.${verdict}`, { ...values, move: answer ?? (scored || judgement.reply).trim() });
  const abstract = say(wording, 'abstract', { number, description: say(wording, `description.${verdict}`, values) });
  const own = verdict === 'illegal' || verdict === 'unreadable' ? dialect.ownMessage?.(verdict) : undefined;
  // RAGEN warns only of a reply that holds no action, and such a reply earns and spends nothing.
  const unspent = { ...effect, steps: [match.position], spent: match.spent };
  return {
    action,
    played: respond(own === undefined ? error : withEnding(wording, own).trimStart()),
    fail: respond(error),
    echo: respond(withEnding(wording, echo)),
    neutral: respond(say(wording, 'neutral')),
    success: respond(say(wording, 'success')),
    abstract: noteWithEnding(wording, abstract),
    marker: noteWithEnding(wording, say(wording, 'marker', { number })),
    instruction: say(wording, 'instruction'),
    ragenWarning: dialect.ownMessage && dialect.respond(unspent, dialect.ownMessage('unreadable')),
    ragenSilent: dialect.ownMessage && respond(dialect.ownMessage('illegal')),
  };
}

function attemptOf(setup: Setup, match: Match, judgement: Judgement, effect: ReplyEffect): Attempt {
  if (!changedNothing(judgement)) return { action: judgement.action, observation: setup.dialect.observe(effect) };
  const records = recordsOf(setup, match, judgement);
  const { action, played, abstract, echo } = records;
  return { action, observation: played, failure: { abstract, echo, records } };
}

export function seededAnswer({ game, settings }: Setup, { position }: Judgement): Move[] {
  return opponentTurn(game, position, settings.opponent, settings.seed).moves;
}

/** The match after a judged reply and the opponent's answer. A `given` reply is no turn of the model's. */
export function advance(setup: Setup, match: Match, judgement: Judgement, opponent: Move[], given = false): Match {
  const effect = effectOf(setup, match, judgement, opponent);
  const failed =
    judgement.verdict === 'unreadable'
      ? [{ position: match.position, reply: judgement.reply }]
      : judgement.steps.filter((step) => step.failed);
  return {
    position: effect.position,
    attempts: [...match.attempts, attemptOf(setup, match, judgement, effect)],
    turns: match.turns + Number(!given),
    spent: effect.spent,
    failures: new Set([...match.failures, ...failed.map((what) => attemptKey(setup, what.position, what))]),
    failedAt: new Set([...match.failedAt, ...failed.map(({ position }) => setup.game.key(position))]),
  };
}

/** Plays a reply against the seeded opponent. */
export function submit(setup: Setup, match: Match, reply: string, given = false): Match {
  const judgement = judge(setup, match, reply);
  return advance(setup, match, judgement, seededAnswer(setup, judgement), given);
}

export function openingMoves({ game, start, settings, dialect }: Setup): Move[] {
  const length = Math.min(settings.opening, dialect.budget - 1);
  const { opponent, seed, openings: style = 'classic' } = settings;
  return opening(game, start, { length, opponent, seed, style }).moves;
}

/** The match after these moves, shown as the model's own turns. */
export function afterGiven(setup: Setup, moves: Move[]): Match {
  return moves.reduce((match, move) => submit(setup, match, setup.dialect.write(move), true), startMatch(setup));
}

export function outcomeOf({ game, settings, dialect }: Setup, match: Match): Outcome | undefined {
  const spent = match.turns >= settings.maxTurns || match.spent >= dialect.budget;
  return game.result(match.position) ?? (spent ? 'turn-limit' : undefined);
}
