/** The probabilities that the arena shows: of every move, and of a failed one under each trace. */

import { judgeMove } from '../../games/rules.ts';
import type { Harness } from '../../harnesses/harness.ts';
import { conditionsNamed } from '../../harnesses/listed.ts';
import { failedByState } from '../../transcripts/history.ts';
import { type EventOf, type MoveOdds, rounded, type Why } from '../core/events.ts';
import type { Prompt } from '../core/message.ts';
import type { ScoringModel } from '../models/model.ts';
import { contextOf } from './context.ts';
import { madeUpFailure } from './failed-step.ts';
import { questionsOf, type ScorableFailure } from './gain.ts';
import { type Judgement, type Match, tryOf } from './judge.ts';
import { advance } from './match.ts';
import type { GameSetup, Player } from './setup.ts';
import { whyOf } from './why.ts';

export interface Scorer {
  model: ScoringModel;
  signal?: AbortSignal;
}

export async function moveOdds(
  { model, signal }: Scorer,
  setup: GameSetup,
  match: Match,
  prompt: Prompt,
): Promise<MoveOdds[]> {
  const { game, dialect } = setup;
  const { position } = match;
  const requests = game.moves.map((move) => ({ prompt, continuation: dialect.read(dialect.write(move)).scored }));
  const scores = await model.score(requests, { signal });
  const failedHere = failedByState(match.steps).get(game.key(position));
  return game.moves.map((move, index) => ({
    move,
    text: dialect.spell(move),
    logprob: rounded(scores[index].logprob),
    verdict: judgeMove(game, position, move).verdict,
    failed: failedHere?.has(tryOf(setup, position, { move }).action) || undefined,
    cell: game.cell(position, move),
  }));
}

/** A reply that failed in `match`, in the context that the lane's harness had kept. */
export async function failureIn(player: Player, match: Match, judgement: Judgement): Promise<ScorableFailure> {
  const { history, edits } = await contextOf(player, match);
  const { setup } = player;
  // Of several calls, the first is scored: it alone was written in this context.
  const [call] = judgement.calls ?? [];
  const step = setup.task
    ? advance(setup, match, judgement, []).steps[match.steps.length]
    : madeUpFailure(setup, match, judgement);
  return { history: { ...history, steps: [...history.steps, step] }, earlier: edits, failed: call ?? judgement.scored };
}

/** A lane's failures are scored in its own words, so each condition takes its harness's ending. */
export function inWordsOf({ harness: { ending } }: Player, conditions: Harness[]): Harness[] {
  return conditions.map((condition) => ({ ...condition, ending }));
}

const SHOWN = conditionsNamed(['pre', 'fail', 'neutral', 'abstract']);

/** `before` is the match just before the failed reply, and `next` the match after it. */
export async function gainOf(
  { model, signal }: Scorer,
  player: Player,
  before: Match,
  judgement: Judgement,
  next: Match,
): Promise<Omit<EventOf<'gain'>, 'type' | 'lane'>> {
  const text = judgement.scored;
  const failure = await failureIn(player, before, judgement);
  const questions = await questionsOf(failure, inWordsOf(player, SHOWN));
  const { prompt } = await contextOf(player, next);
  const scores = await model.score([...questions, { prompt, continuation: failure.failed }], { signal });
  const [pre, fail, neutral, abstract, kept] = scores.map(({ logprob }) => rounded(logprob));
  return { turn: next.turns, text, tokens: scores[SHOWN.length].tokens, pre, fail, neutral, abstract, kept };
}

/** The same failure, with each part of the context that follows it hidden in turn. */
export async function whyAfter(
  { model, signal }: Scorer,
  player: Player,
  before: Match,
  { calls, scored: text }: Judgement,
  next: Match,
): Promise<Why> {
  const after = {
    ...(await contextOf(player, next)),
    step: before.steps.length + 1,
    hasBoard: Boolean(player.setup.game),
  };
  return { turn: next.turns, text, ...(await whyOf(model, after, calls?.[0] ?? text, signal)) };
}
