/** Dose and distance: the failed move after more traces of it, and after legal turns have passed since its trace. */
import type { Move } from '../../../games/game.ts';
import { isOpen } from '../../../games/opening.ts';
import { opponentTurn } from '../../../games/opponents.ts';
import { judgeMove, positionAfter } from '../../../games/rules.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import type { History } from '../../../transcripts/history.ts';
import { render } from '../../../transcripts/render.ts';
import { aroundFailure, type ConditionPrompt, ownPre, type ScorableFailure } from '../../arena/gain.ts';
import type { Match } from '../../arena/judge.ts';
import { submit } from '../../arena/match.ts';
import type { GameSetup } from '../../arena/setup.ts';
import { range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';

export const curves = ['dose', 'distance'] as const;
export type Curve = (typeof curves)[number];

export const CURVE_LENGTH = 8;

/** The first points of each curve are listed conditions, and are not scored twice. */
export const doseCondition = (times: number): string => ['pre', 'fail', 'twice'][times] ?? `dose-${times}`;
export const distanceCondition = (turns: number): string => (turns === 0 ? 'fail' : `distance-${turns}`);
export const CURVE_STARTS: Record<Curve, string[]> = { dose: range(3).map(doseCondition), distance: ['pre', 'fail'] };

export function curveOf(condition: string): Curve | undefined {
  return curves.find((curve) => new RegExp(`^${curve}-\\d`).test(condition));
}

/** The same failure, with the points of the dose curve if that is among the curves. */
export async function withDoses<Each extends ScorableFailure>(failure: Each, chosen: Curve[] = []): Promise<Each> {
  if (!chosen.includes('dose')) return failure;
  const added: ConditionPrompt[] = [];
  for (let times = CURVE_STARTS.dose.length; times <= CURVE_LENGTH; times++) {
    const around = await aroundFailure(failure, { ...verbatim, times });
    if (around) added.push({ condition: doseCondition(times), prompt: around.after, only: 'failed' });
  }
  return { ...failure, added };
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
function laterMoves({ game, settings }: GameSetup, from: unknown, failed: Move): Move[] {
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

/** At each distance where the move still fails: the context without its trace, and with it. `history` ends on the failure. */
export function askDistances(
  setup: GameSetup,
  match: Match,
  failed: Move,
  { start, steps }: History,
): ConditionPrompt[] {
  const { game, dialect } = setup;
  let without = match;
  let withTrace = { ...submit(setup, match, dialect.write(failed), true), steps };
  const asked: ConditionPrompt[] = [];
  for (const [index, move] of laterMoves(setup, match.position, failed).entries()) {
    without = submit(setup, without, dialect.write(move), true);
    withTrace = submit(setup, withTrace, dialect.write(move), true);
    if (withTrace.spent >= dialect.budget) break;
    if (judgeMove(game, without.position, failed).verdict === 'legal') continue;
    const condition = distanceCondition(index + 1);
    asked.push(
      { condition: ownPre(condition), prompt: render({ start, steps: without.steps }).prompt, only: 'failed' },
      { condition, prompt: render({ start, steps: withTrace.steps }).prompt, only: 'failed' },
    );
  }
  return asked;
}
