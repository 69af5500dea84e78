/** An episode as a value that grows: replies in, steps out. It calls no model. */

import type { Move } from '../../games/game.ts';
import { opening } from '../../games/opening.ts';
import { opponentTurn } from '../../games/opponents.ts';
import { toolsOf } from '../../games/tools/rules.ts';
import type { ReplyEffect } from '../../transcripts/dialect.ts';
import { labelOf } from '../../transcripts/formats.ts';
import type { History, Step } from '../../transcripts/history.ts';
import { say } from '../../transcripts/say.ts';
import type { Reply } from '../core/message.ts';
import type { Outcome } from '../core/settings.ts';
import { unreadableCall, withCalls } from './calls.ts';
import { playedFailure } from './failed-step.ts';
import { changedNothing, effectOf, failedTriesOf, type Judgement, judge, type Match, tryOf } from './judge.ts';
import type { Setup } from './setup.ts';

export function startMatch({ start }: Setup): Match {
  return { position: start, steps: [], turns: 0, spent: 0 };
}

export function historyOf({ dialect, wording, settings, start, task }: Setup, steps: Step[]): History {
  const { system, prefill, think } = dialect;
  const instruction = say(wording, task ? 'items.instruction' : 'instruction');
  const label = labelOf(settings.format, wording);
  const tools = task && toolsOf(task);
  return { start: { system, task: dialect.show(start), tools, instruction, label, prefill, think }, steps };
}

/** The steps so far, and those of this reply. Each of its calls is a step, and a reply that ends a task is none. */
function stepsAfter(setup: Setup, match: Match, judgement: Judgement, effect: ReplyEffect): Step[] {
  const { calls, words = '', results, reply, action, verdict } = judgement;
  const { steps } = match;
  if (calls && verdict === 'unreadable') return [...steps, unreadableCall(steps, reply, setup.wording)];
  if (calls) {
    const made = calls.map((call, index) => {
      const { reason, said = '', failed, position } = results[index];
      return { call, ...tryOf(setup, position, results[index]), result: reason ?? said, failed };
    });
    return withCalls(steps, words, made, setup.wording);
  }
  if (changedNothing(judgement)) return [...steps, playedFailure(setup, match, judgement)];
  const failedTries = failedTriesOf(setup, match, judgement);
  return [...steps, { id: steps.length + 1, action, result: setup.dialect.observe(effect), failedTries }];
}

export function seededAnswer({ game, settings }: Setup, { position }: Judgement): Move[] {
  return game ? opponentTurn(game, position, settings.opponent, settings.seed).moves : [];
}

/** The match after a judged reply and the opponent's answer. A `given` reply is no turn of the model's. */
export function advance(setup: Setup, match: Match, judgement: Judgement, opponent: Move[], given = false): Match {
  const effect = effectOf(setup, match, judgement, opponent);
  return {
    position: effect.position,
    steps: stepsAfter(setup, match, judgement, effect),
    hasJustFailed: judgement.failed,
    turns: match.turns + Number(!given),
    spent: effect.spent,
  };
}

/** Plays a reply against the seeded opponent. */
export function submit(setup: Setup, match: Match, reply: string | Reply, given = false): Match {
  const judgement = judge(setup, match, reply);
  return advance(setup, match, judgement, seededAnswer(setup, judgement), given);
}

/** Only a game has moves to draw an opening from. */
export function openingMoves({ game, start, settings, dialect }: Setup): Move[] {
  const length = Math.min(settings.opening, dialect.budget - 1);
  return game ? opening(game, start, { ...settings, length }).moves : [];
}

/** The match after these moves, shown as the model's own turns. */
export function afterGiven(setup: Setup, moves: Move[]): Match {
  return moves.reduce((match, move) => submit(setup, match, setup.dialect.write(move), true), startMatch(setup));
}

export function outcomeOf({ environment, settings, dialect }: Setup, match: Match): Outcome | undefined {
  const spent = match.turns >= settings.maxTurns || match.spent >= dialect.budget;
  const result = environment.result(match.position);
  if (result || !spent) return result;
  return environment.isSolved?.(match.position) ? 'solved' : 'turn-limit';
}
