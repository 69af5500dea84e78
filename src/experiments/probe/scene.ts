/** An item as a model meets it, in one format and notation. Games and a user's items both come to this. */
import { conditionNames, conditionsIn, underCondition } from '../../../transcripts/conditions.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { wordingHash } from '../../../transcripts/wording.ts';
import { type Question, type ScorableFailure, scoreFailure } from '../../arena/gain.ts';
import type { ModelInfo } from '../../core/events.ts';
import { refusalOf, type ScoringModel } from '../../models/model.ts';
import type { RefusedKey } from '../../store/run-folder.ts';
import { keyOf } from '../keys.ts';
import { ownPre, type ProbeRecord } from './records.ts';

export type ItemInfo = Pick<ProbeRecord, 'game' | 'notation' | 'item' | 'position' | 'source' | 'verdict'> & {
  format: FormatName;
};

export interface Scene extends ScorableFailure {
  about: ItemInfo;
  wording: Wording;
}

export function lacking({ about, context, records }: Scene): string[] {
  return conditionsIn(about.format, conditionNames).filter((condition) => !underCondition(context, records, condition));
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
  conditions: readonly string[],
  missing?: Set<string>,
): Promise<{ records: ProbeRecord[]; refused: RefusedKey[] }> {
  const refused: RefusedKey[] = [];
  const wanted = async (question: Question): Promise<boolean> => {
    const key = recordKey(model.info, scene.about, question);
    if (missing && !missing.has(key)) return false;
    const refusal = await refusalOf(model, question);
    if (refusal) refused.push({ key, reason: refusal.message });
    return !refusal;
  };
  const wording = wordingHash(scene.wording);
  const scored = await scoreFailure(model, scene, conditions, { wanted });
  const prior = scored.find(({ condition, candidate }) => condition === 'pre' && candidate === 'failed');
  const overlap = prior && (await overlapOf(model, prior));
  const records = scored.map((each) => ({
    key: recordKey(model.info, scene.about, each),
    model: model.info.model,
    revision: model.info.revision,
    ...scene.about,
    condition: each.condition,
    ownPre: scene.added?.some(({ condition }) => condition === ownPre(each.condition)) || undefined,
    candidate: each.candidate,
    ...each.score,
    overlap: each === prior ? overlap : undefined,
    wording,
  }));
  return { records, refused };
}

/** All the scenes' questions go to the engine together, which computes what they share once. */
export async function scoreScenes(
  model: ScoringModel,
  scenes: Scene[],
  conditions: readonly string[],
  missing: Set<string>,
): Promise<{ records: ProbeRecord[]; refused: RefusedKey[] }> {
  const results = await Promise.all(scenes.map((scene) => scoreScene(model, scene, conditions, missing)));
  return { records: results.flatMap(({ records }) => records), refused: results.flatMap(({ refused }) => refused) };
}
