/** The probabilities that the arena shows: of every move, and of a failed one under each record. */

import { judgeMove } from '../../games/rules.ts';
import type { AnyHarness } from '../../harnesses/harness.ts';
import { type EventOf, type MoveOdds, rounded } from '../core/events.ts';
import type { Prompt } from '../core/message.ts';
import type { ScoringModel } from '../models/model.ts';
import { contextOf, promptOf } from './context.ts';
import { failureOf } from './failure.ts';
import { scoreFailure } from './gain.ts';
import { attemptKey, type Judgement, type Match } from './match.ts';
import type { Setup } from './setup.ts';

export interface LaneScoring {
  model: ScoringModel;
  setup: Setup;
  harness: AnyHarness;
  signal?: AbortSignal;
}

export async function moveOdds(
  { model, setup, signal }: Omit<LaneScoring, 'harness'>,
  match: Match,
  prompt: Prompt,
): Promise<MoveOdds[]> {
  const { game, dialect } = setup;
  const { position } = match;
  const requests = game.moves.map((move) => ({ prompt, continuation: dialect.read(dialect.write(move)).scored }));
  const scores = await model.score(requests, { signal });
  return game.moves.map((move, index) => ({
    move,
    text: dialect.spell(move),
    logprob: rounded(scores[index].logprob),
    verdict: judgeMove(game, position, move).verdict,
    failed: match.failures.has(attemptKey(setup, position, { move })) || undefined,
    cell: game.cell(position, move),
  }));
}

const SHOWN = ['pre', 'fail', 'neutral', 'abstract'];

/** `before` is the match just before the failed reply, and `next` the match after it. */
export async function gainOf(
  scorer: LaneScoring,
  before: Match,
  judgement: Judgement,
  next: Match,
): Promise<Omit<EventOf<'gain'>, 'type' | 'lane'>> {
  const { model, setup, harness, signal } = scorer;
  const continuation = judgement.scored;
  const context = await contextOf(setup, harness, before);
  const nextContext = await contextOf(setup, harness, next);
  const [scored, [kept]] = await Promise.all([
    scoreFailure(model, failureOf(setup, context, before, judgement), SHOWN, { signal }),
    model.score([{ prompt: promptOf(setup, nextContext), continuation }], { signal }),
  ]);
  const [pre, fail, neutral, abstract] = scored.map(({ score }) => rounded(score.logprob));
  return {
    turn: next.turns,
    text: continuation,
    tokens: kept.tokens,
    pre,
    fail,
    neutral,
    abstract,
    kept: rounded(kept.logprob),
  };
}
