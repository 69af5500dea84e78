/** An item as a model meets it, in one format and notation. Games and a user's items both come to this. */
import {
  conditions as allConditions,
  type Condition,
  conditionsIn,
  type Records,
  underCondition,
} from '../../../transcripts/conditions.ts';
import { render, type Transcript } from '../../../transcripts/transcript.ts';
import { type Wording, wordingHash } from '../../../transcripts/wording.ts';
import { at } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import type { Format } from '../../core/settings.ts';
import type { ScoreRequest, ScoringModel } from '../../models/model.ts';
import { keyOf } from '../experiment.ts';
import { candidates, type ProbeRecord } from './records.ts';

export type About = Pick<ProbeRecord, 'game' | 'notation' | 'item' | 'position' | 'source' | 'verdict'> & {
  format: Format;
};

export interface Scene {
  about: About;
  wording: Wording;
  context: Transcript;
  records: Records;
  /** The texts that are scored. */
  failed: string;
  correct?: string;
}

export type Question = ScoreRequest & Pick<ProbeRecord, 'condition' | 'candidate'>;

export function lacking({ about, context, records }: Scene): Condition[] {
  return conditionsIn(about.format, allConditions).filter((condition) => !underCondition(context, records, condition));
}

export function questionsOf(scene: Scene, conditions: readonly Condition[]): Question[] {
  return conditions.flatMap((condition) => {
    const transcript = underCondition(scene.context, scene.records, condition);
    if (!transcript) return [];
    const prompt = render(transcript, scene.about.format, scene.wording);
    return candidates.flatMap((candidate) => {
      const continuation = scene[candidate];
      return continuation === undefined ? [] : [{ condition, candidate, prompt, continuation }];
    });
  });
}

export function recordKey(
  model: ModelInfo,
  about: Omit<About, 'verdict'>,
  { condition, candidate }: Pick<Question, 'condition' | 'candidate'>,
): string {
  return keyOf(model.model, model.revision, about.format, about.game, about.notation, about.item, condition, candidate);
}

function overlapOf(model: ScoringModel, question: Question): number {
  const { context, continuation } = model.tokenize(question);
  return continuation.filter((id) => context.includes(id)).length / continuation.length;
}

/** All the scenes' questions go to the engine together, which computes what they share once. */
export async function scoreScenes(
  model: ScoringModel,
  scenes: Scene[],
  conditions: readonly Condition[],
  missing?: Set<string>,
): Promise<ProbeRecord[]> {
  const asked = scenes.flatMap((scene) => {
    const wording = wordingHash(scene.wording);
    return questionsOf(scene, conditions)
      .map((question) => ({ about: scene.about, wording, question, key: recordKey(model.info, scene.about, question) }))
      .filter(({ key }) => missing?.has(key) ?? true);
  });
  for (const { about, question } of asked) at(`Item ${about.item}`, () => model.tokenize(question));
  const scores = await model.score(asked.map(({ question }) => question));
  return asked.map(({ about, wording, question, key }, index) => ({
    key,
    model: model.info.model,
    revision: model.info.revision,
    ...about,
    condition: question.condition,
    candidate: question.candidate,
    ...scores[index],
    overlap: question.condition === 'pre' && question.candidate === 'failed' ? overlapOf(model, question) : undefined,
    wording,
  }));
}
