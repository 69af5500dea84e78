/** The probabilities that the arena shows: of every move, and of a failed one under each record. */
import { rule } from '../../games/rules.ts';
import type { Harness } from '../../harnesses/harness.ts';
import { type Condition, underCondition } from '../../transcripts/conditions.ts';
import type { Transcript } from '../../transcripts/transcript.ts';
import { type EventOf, type MoveOdds, rounded } from '../core/events.ts';
import type { Prompt } from '../core/message.ts';
import type { Score, ScoringModel } from '../models/model.ts';
import { contextOf, promptOf } from './context.ts';
import { type Judgement, type Match, recordsOf, tried } from './match.ts';
import type { Setup } from './setup.ts';

export interface Scorer {
  model: ScoringModel;
  setup: Setup;
  harness: Harness;
  signal?: AbortSignal;
}

export async function moveOdds({ model, setup, signal }: Scorer, match: Match, prompt: Prompt): Promise<MoveOdds[]> {
  const { game, dialect } = setup;
  const { position } = match;
  const requests = game.moves.map((move) => ({ prompt, continuation: dialect.read(dialect.write(move)).scored }));
  const scores = await model.score(requests, { signal });
  return game.moves.map((move, index) => ({
    move,
    text: dialect.spell(move),
    logprob: rounded(scores[index].logprob),
    verdict: rule(game, position, move).verdict,
    failed: match.failures.has(tried(setup, position, { move })) || undefined,
    cell: game.cell(position, move),
  }));
}

function scoreAfter({ model, setup, signal }: Scorer, contexts: Transcript[], continuation: string): Promise<Score[]> {
  return model.score(
    contexts.map((context) => ({ prompt: promptOf(setup, context), continuation })),
    { signal },
  );
}

const SHOWN: Condition[] = ['pre', 'fail', 'neutral', 'abstract'];

/** `before` is the match just before the failed reply, and `next` the match after it. */
export async function gainOf(
  scorer: Scorer,
  before: Match,
  judgement: Judgement,
  next: Match,
): Promise<Omit<EventOf<'gain'>, 'type' | 'lane'>> {
  const { setup, harness } = scorer;
  const context = contextOf(setup, harness, before);
  const records = recordsOf(setup, before, judgement);
  const contexts = SHOWN.map(
    (condition) => underCondition(context, { ...records, fail: records.played }, condition) as Transcript,
  );
  const scores = await scoreAfter(scorer, [...contexts, contextOf(setup, harness, next)], judgement.scored);
  const [pre, fail, neutral, abstract, kept] = scores.map(({ logprob }) => rounded(logprob));
  return { turn: next.turns, text: judgement.scored, tokens: scores[0].tokens, pre, fail, neutral, abstract, kept };
}
