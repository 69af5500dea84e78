/** One failure of an episode under every condition of the probe, or with each part of its context hidden. */

import { conditions } from '../../harnesses/listed.ts';
import { conditionsIn } from '../../harnesses/needs.ts';
import { InputError } from '../core/errors.ts';
import type { Why } from '../core/events.ts';
import { asScoring, type Model, type Score } from '../models/model.ts';
import { type ForkPoint, type Retraced, retrace } from './fork.ts';
import { scoreFailure } from './gain.ts';
import { changedNothing } from './judge.ts';
import { failureIn, inWordsOf, whyAfter } from './odds.ts';
import { type Player, playerOf } from './setup.ts';

export interface FailureProbe {
  turn: number;
  text: string;
  /** A condition that does not apply has no score. */
  scores: { condition: string; summary: string; score?: Score }[];
}

/** The reply that ends at `point`, if it failed and can be scored. */
function failureAt(point: ForkPoint): Required<Retraced> & { player: Player } {
  const player = playerOf(point.header.settings, point.header.lanes[point.lane].harness, point.catalog);
  const { setup } = player;
  const { last, match } = retrace(point, setup);
  const thought = point.events.some(
    (event) => event.type === 'thought' && event.lane === point.lane && event.text.trim(),
  );
  if (thought || setup.dialect.think || setup.settings.replies === 'free')
    throw new InputError(
      'After reasoning, a move has no probability apart from that reasoning, so it cannot be probed.',
    );
  if (!last || !changedNothing(last.judgement) || !last.judgement.scored.trim()) {
    throw new InputError('This needs a failed reply that has some text and changed nothing.');
  }
  return { player, last, match };
}

export async function whyAt(model: Model, point: ForkPoint, signal?: AbortSignal): Promise<Why> {
  const scorer = { model: asScoring(model, 'Asking why'), signal };
  const { player, last, match } = failureAt(point);
  return whyAfter(scorer, player, last.before, last.judgement, match);
}

/** Scores the failure in the context that it was made in. */
export async function probeFailure(model: Model, point: ForkPoint, signal?: AbortSignal): Promise<FailureProbe> {
  const scoring = asScoring(model, 'The probe');
  const { player, last } = failureAt(point);
  const { setup, harness } = player;
  const shown = inWordsOf(player, conditionsIn(setup.settings.format, conditions));
  // Where every context has the do-not-repeat line, there is none without it to compare with.
  const applying = shown.filter(({ instructs }) => !(instructs && harness.instructs));
  const scored = await scoreFailure(scoring, await failureIn(player, last.before, last.judgement), applying, signal);
  const scoreOf = (condition: string): Score | undefined => scored.find((each) => each.condition === condition)?.score;
  return {
    turn: point.turn,
    text: last.judgement.scored,
    scores: shown.map(({ name, summary }) => ({ condition: name, summary, score: scoreOf(name) })),
  };
}
