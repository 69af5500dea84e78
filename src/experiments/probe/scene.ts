/** An item as a model meets it, in one format and notation. Games and a user's items both come to this. */
import type { Harness } from '../../../harnesses/harness.ts';
import { conditions } from '../../../harnesses/listed.ts';
import { conditionsIn } from '../../../harnesses/needs.ts';
import { traceOf } from '../../../harnesses/traces.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { wordingHash } from '../../../transcripts/wording.ts';
import { ownPre, type Question, questionsOf, type ScorableFailure, scoreQuestions } from '../../arena/gain.ts';
import type { ModelInfo } from '../../core/events.ts';
import { refusalOf, type ScoringModel } from '../../models/model.ts';
import type { RefusedKey } from '../../store/run-folder.ts';
import { keyOf } from '../keys.ts';
import type { ProbeRecord } from './records.ts';

export type ItemInfo = Pick<ProbeRecord, 'game' | 'notation' | 'item' | 'position' | 'source' | 'verdict'> & {
  format: FormatName;
};

export interface Scene extends ScorableFailure {
  about: ItemInfo;
  wording: Wording;
}

/** The listed conditions whose trace the item lacks the fields for. */
export function lacking({ about, history: { steps } }: Scene): string[] {
  const lacks = ({ trace }: Harness): boolean => !traceOf(trace, steps[steps.length - 1], () => '');
  return conditionsIn(about.format, conditions)
    .filter(lacks)
    .map(({ name }) => name);
}

export function recordKey(
  model: ModelInfo,
  about: Omit<ItemInfo, 'verdict'>,
  { condition, candidate }: Pick<Question, 'condition' | 'candidate'>,
): string {
  return keyOf(model.model, model.revision, about.format, about.game, about.notation, about.item, condition, candidate);
}

async function overlapOf(model: ScoringModel, question: Question): Promise<number> {
  const { context, continuation } = await model.tokenize(question);
  return continuation.filter((id) => context.includes(id)).length / continuation.length;
}

/** A question that the model cannot take, such as one past its window, is refused alone. */
export async function scoreScene(
  model: ScoringModel,
  scene: Scene,
  harnesses: readonly Harness[],
  missing?: Set<string>,
): Promise<{ records: ProbeRecord[]; refused: RefusedKey[] }> {
  const refused: RefusedKey[] = [];
  const questions = await questionsOf(scene, harnesses);
  const wanted: Question[] = [];
  for (const question of questions) {
    const key = recordKey(model.info, scene.about, question);
    if (missing && !missing.has(key)) continue;
    const refusal = await refusalOf(model, question);
    if (refusal) refused.push({ key, reason: refusal.message });
    else wanted.push(question);
  }
  const wording = wordingHash(scene.wording);
  const scored = await scoreQuestions(model, wanted);
  const prior = scored.find(({ condition, candidate }) => condition === 'pre' && candidate === 'failed');
  const overlap = prior && (await overlapOf(model, prior));
  const records = scored.map((each) => ({
    key: recordKey(model.info, scene.about, each),
    model: model.info.model,
    revision: model.info.revision,
    ...scene.about,
    condition: each.condition,
    ownPre: questions.some(({ condition }) => condition === ownPre(each.condition)) || undefined,
    candidate: each.candidate,
    ...each.score,
    overlap: each === prior ? overlap : undefined,
    wording,
  }));
  return { records, refused };
}
