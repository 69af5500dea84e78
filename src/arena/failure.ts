/** One failure under every condition of the probe. */

import type { Move } from '../../games/game.ts';
import { judgeMove } from '../../games/rules.ts';
import { conditionNames, conditions, conditionsIn, type Records } from '../../transcripts/conditions.ts';
import type { Transcript } from '../../transcripts/transcript.ts';
import { findByName, InputError } from '../core/errors.ts';
import { seeded } from '../core/random.ts';
import { asScoring, type Model, type Score } from '../models/model.ts';
import { contextOf, promptOf } from './context.ts';
import { type ForkPoint, retrace } from './fork.ts';
import { type ScorableFailure, scoreFailure } from './gain.ts';
import { changedNothing, type Judgement, judge, type Match, recordsOf } from './match.ts';
import { playerOf } from './player.ts';
import type { Setup } from './setup.ts';

/** Every move that is illegal or losing here. */
export function failingMoves({ game }: Pick<Setup, 'game'>, position: unknown): Move[] {
  return [...game.moves, ...game.offBoard].filter((move) => judgeMove(game, position, move).verdict !== 'legal');
}

/** With the record of a different failing move, where there is one. A losing move's record says that it was taken back. */
function probeRecords(given: Setup, match: Match, judgement: Judgement): Records {
  const setup = { ...given, settings: { ...given.settings, takeback: true } };
  const others = failingMoves(setup, match.position).filter((move) => !judgement.moves.includes(move));
  const random = seeded('other', setup.game.key(match.position), ...judgement.moves);
  const other = others.length > 0 ? judge(setup, match, setup.dialect.write(random.pick(others))) : undefined;
  return { ...recordsOf(setup, match, judgement), other: other && recordsOf(setup, match, other) };
}

/** A reply that failed in `match`, in the context that the harness had kept. */
export function failureOf(setup: Setup, context: Transcript, match: Match, judgement: Judgement): ScorableFailure {
  return {
    context,
    records: probeRecords(setup, match, judgement),
    render: (transcript) => promptOf(setup, transcript),
    failed: judgement.scored,
  };
}

export interface FailureProbe {
  turn: number;
  text: string;
  /** A condition that does not apply has no score. */
  scores: { condition: string; summary: string; score?: Score }[];
}

/** Scores the reply that ends at `point`, in the context that it was made in. */
export async function probeFailure(model: Model, point: ForkPoint, signal?: AbortSignal): Promise<FailureProbe> {
  const scoring = asScoring(model, 'The probe');
  const { setup, harness } = playerOf(point.header.settings, point.header.lanes[point.lane].harness, point.catalog);
  const { last } = retrace(point, setup);
  const thought = point.events.some(
    (event) => event.type === 'thought' && event.lane === point.lane && event.text.trim(),
  );
  if (thought || setup.dialect.think || setup.settings.replies === 'free')
    throw new InputError(
      'After reasoning, a move has no probability apart from that reasoning, so it cannot be probed.',
    );
  if (!last || !changedNothing(last.judgement) || !last.judgement.scored.trim()) {
    throw new InputError('The probe needs a failed reply that has some text and left the board as it was.');
  }
  const { before, judgement } = last;
  const shown = conditionsIn(setup.settings.format, conditionNames).map((name) =>
    findByName('condition', conditions, name),
  );
  // Where every context has the do-not-repeat line, there is none without it to compare with.
  const applying = shown.filter(({ instructs }) => !(instructs && harness.instructs)).map(({ name }) => name);
  const failure = failureOf(setup, await contextOf(setup, harness, before), before, judgement);
  const scored = await scoreFailure(scoring, failure, applying, { signal });
  const scoreOf = (condition: string): Score | undefined => scored.find((each) => each.condition === condition)?.score;
  return {
    turn: point.turn,
    text: judgement.scored,
    scores: shown.map(({ name, summary }) => ({ condition: name, summary, score: scoreOf(name) })),
  };
}
