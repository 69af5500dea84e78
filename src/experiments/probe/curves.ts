/** Dose and distance: the failed move after more records of it, and after legal turns have passed since its record. */
import type { Move } from '../../../games/game.ts';
import { isOpen } from '../../../games/opening.ts';
import { opponentTurn } from '../../../games/opponents.ts';
import { judgeMove, positionAfter } from '../../../games/rules.ts';
import { failedTimes } from '../../../transcripts/conditions.ts';
import { exchange, extend, type Turn } from '../../../transcripts/transcript.ts';
import type { ConditionPrompt, ScorableFailure } from '../../arena/gain.ts';
import { type Match, submit } from '../../arena/match.ts';
import type { Setup } from '../../arena/setup.ts';
import { range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import { ownPre } from './records.ts';

export const curves = ['dose', 'distance'] as const;
export type Curve = (typeof curves)[number];

export const CURVE_LENGTH = 8;

/** The first points of each curve are listed conditions, and are not scored twice. */
export const doseCondition = (records: number): string => ['pre', 'fail', 'twice'][records] ?? `dose-${records}`;
export const distanceCondition = (turns: number): string => (turns === 0 ? 'fail' : `distance-${turns}`);
export const CURVE_STARTS: Record<Curve, string[]> = { dose: range(3).map(doseCondition), distance: ['pre', 'fail'] };

export function curveOf(condition: string): Curve | undefined {
  return curves.find((curve) => new RegExp(`^${curve}-\\d`).test(condition));
}

export function askDoses({ context, records, render }: ScorableFailure): ConditionPrompt[] {
  return range(CURVE_LENGTH + 1)
    .slice(CURVE_STARTS.dose.length)
    .map((count) => ({
      condition: doseCondition(count),
      prompt: render(extend(context, failedTimes(count, records))),
      failedOnly: true,
    }));
}

/** Every condition that the distance curve may have, for an item whose failed move is not known yet. */
export const EVERY_DISTANCE: string[] = range(CURVE_LENGTH).flatMap((index) => [
  ownPre(distanceCondition(index + 1)),
  distanceCondition(index + 1),
]);

/**
 * Seeded moves that neither end nor lose the game, and are never the failed one. So that the curve keeps its items, a
 * move after which that one still fails is preferred, and among those one that leads to a new position.
 */
function laterMoves({ game, settings }: Setup, from: unknown, failed: Move): Move[] {
  const random = seeded('distance', game.key(from), failed);
  const visited = [game.key(from)];
  const moves: Move[] = [];
  let position = from;
  while (moves.length < CURVE_LENGTH) {
    const options = random
      .shuffle(game.safe(position).filter((move) => move !== failed))
      .map((move) => ({
        move,
        next: opponentTurn(game, positionAfter(game, position, move), settings.opponent, settings.seed).position,
      }))
      .filter(({ next }) => isOpen(game, next));
    const failing = options.filter(({ next }) => judgeMove(game, next, failed).verdict !== 'legal');
    const preferred = failing.length > 0 ? failing : options;
    const chosen = preferred.find(({ next }) => !visited.includes(game.key(next))) ?? preferred[0];
    if (!chosen) break;
    moves.push(chosen.move);
    position = chosen.next;
    visited.push(game.key(position));
  }
  return moves;
}

/** At each distance where the move still fails: the transcript without its record, and with it. */
export function askDistances(
  setup: Setup,
  match: Match,
  failed: Move,
  { context, records, render }: ScorableFailure,
): ConditionPrompt[] {
  const { game, dialect } = setup;
  const turnsAfter = ({ attempts }: Match, count: number): Turn[] =>
    attempts.slice(-count).flatMap(({ action, observation }) => exchange(action, observation));
  let without = match;
  let withRecord = submit(setup, match, dialect.write(failed), true);
  const asked: ConditionPrompt[] = [];
  for (const [index, move] of laterMoves(setup, match.position, failed).entries()) {
    without = submit(setup, without, dialect.write(move), true);
    withRecord = submit(setup, withRecord, dialect.write(move), true);
    if (withRecord.spent >= dialect.budget) break;
    if (judgeMove(game, without.position, failed).verdict === 'legal') continue;
    const condition = distanceCondition(index + 1);
    const recorded = [...failedTimes(1, records), ...turnsAfter(withRecord, index + 1)];
    asked.push(
      {
        condition: ownPre(condition),
        prompt: render(extend(context, turnsAfter(without, index + 1))),
        failedOnly: true,
      },
      { condition, prompt: render(extend(context, recorded)), failedOnly: true },
    );
  }
  return asked;
}
