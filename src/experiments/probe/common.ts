/** What the games probe and the probe of a user's items share. */

import type { Game } from '../../../games/game.ts';
import { constrainsDecoder, type Harness, hidesFromAttention } from '../../../harnesses/harness.ts';
import { conditionsNamed, verbatim } from '../../../harnesses/listed.ts';
import { type Consumer, checkCanApply, conditionsIn, offersOfFormat } from '../../../harnesses/needs.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { aroundFailure, type Question, questionsOf } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { checkPrompt, requireAbility, type ScoreRequest, type ScoringModel } from '../../models/model.ts';
import type { Job, Plan, Work } from '../plan.ts';
import type { Curve } from './curves.ts';
import { PoolFile } from './pool-file.ts';
import { AGAIN, type PoolEntry } from './records.ts';
import { type ItemInfo, recordKey, type Scene, scoreScene } from './scene.ts';

export interface ProbeOptions {
  formats: FormatName[];
  /** Of the listed ones. */
  conditions: Harness[];
  /** Any other harnesses that are probed. */
  added: Harness[];
  curves?: Curve[];
  /** Whether the correct move is also scored where it is right a second time. */
  again?: boolean;
  seed: number;
  wording?: Wording;
  catalog: Catalog;
}

export type QuestionName = Pick<Question, 'condition' | 'candidate'>;

/** A plan keeps these, and no prompt. */
export const nameOf = ({ condition, candidate }: Question): QuestionName => ({ condition, candidate });

/** The probe scores a harness's context and runs no decoder, which a notice says. It refuses any other need that it cannot meet. */
export function checkAdded({ added, formats, again }: ProbeOptions, onItems: boolean): void {
  const offers: Consumer['offers'] = [
    'decoder',
    'attention',
    'otherAction',
    'falseResult',
    'copies',
    ...formats.flatMap(offersOfFormat),
  ];
  const consumer: Consumer = onItems
    ? { where: 'on --items', offers }
    : { where: 'in the probe', offers: [...offers, 'moves'] };
  if (again && namesOf(added).includes(AGAIN))
    throw new InputError(`--again has a condition named "${AGAIN}", so give that harness another name.`);
  for (const harness of added) checkCanApply({ ...harness, decoder: undefined }, consumer);
}

/** Sees each scene before any model is loaded, and notices the added harnesses that would change no prompt. It keeps no prompt. */
export class AddedTracker {
  private readonly asked = new Set<string>();
  private readonly unlikePlain = new Set<string>();

  constructor(private readonly added: Harness[]) {}

  /** The questions of the added harnesses and of the curves. */
  async questionsOn(scene: Scene): Promise<QuestionName[]> {
    const plain = fingerprint((await aroundFailure(scene, verbatim))?.after);
    const questions = await questionsOf(scene, this.added);
    for (const { condition, prompt } of questions) {
      this.asked.add(condition);
      if (fingerprint(prompt) !== plain) this.unlikePlain.add(condition);
    }
    return questions.map(nameOf);
  }

  /** Where a harness's row would not mean what it seems to. */
  notices(): string[] {
    return this.added.flatMap((harness) => {
      const { name, keep, wording } = harness;
      if (!this.asked.has(name)) return [`No item has the trace of ${name}, so it is not scored.`];
      if (constrainsDecoder(harness))
        return [`${name} also constrains the decoder. The probe scores its context alone; rollouts show the rest.`];
      if (keep) return [`${name} keeps only the latest failure. The probe scores a first one; rollouts show the rest.`];
      const changesNothing = wording && !this.unlikePlain.has(name);
      return changesNothing ? [`${name} changes no sentence that these items use, so it scores as fail does.`] : [];
    });
  }
}

const namesOf = (harnesses: Harness[]): string[] => harnesses.map(({ name }) => name);

export function describeConditions({ formats, conditions, added, curves = [], again }: ProbeOptions): string {
  const listed = conditions.filter((each) => formats.some((format) => conditionsIn(format, [each]).length > 0));
  const names = [...namesOf([...listed, ...added]), ...(again ? [AGAIN] : [])];
  return `conditions: ${names.join(', ')}${curves.length > 0 ? `; curves: ${curves.join(', ')}` : ''}`;
}

/** These contexts share beginnings of different lengths, so scoring them makes the cache branch twice. */
export function sampleRequests(scene: Scene): Promise<ScoreRequest[]> {
  return questionsOf({ ...scene, correct: undefined }, conditionsNamed(['pre', 'fail', 'marker']));
}

/** `firsts` has a scene in each format. */
export async function probeBasis(
  options: ProbeOptions,
  games: Game[],
  firsts: Scene[],
): Promise<Omit<Plan, 'fixed' | 'size' | 'describe' | 'open'>> {
  const { wording, added, catalog: _, ...settings } = options;
  const { formats, conditions } = options;
  if (formats.every((format) => conditionsIn(format, conditions).length === 0))
    throw new InputError('These conditions exist only with --format ragen.');
  const samples = await Promise.all(
    firsts.map(async (scene) => ({ format: scene.about.format, requests: await sampleRequests(scene) })),
  );
  return {
    kind: 'probe',
    seed: options.seed,
    unit: 'records',
    settings: { ...settings, conditions: namesOf([...conditions, ...added]) },
    wording: Object.assign({}, ...formats.map((format) => wordingFor(games, format, wording))),
    samples: () => samples,
    check(model) {
      requireAbility('score', model.info.model, model.can, 'The probe');
      const hiding = options.added.find(hidesFromAttention);
      if (hiding) requireAbility('hide', model.info.model, model.can, `The ${hiding.name} harness`);
      for (const { requests } of samples) checkPrompt(model, requests[0].prompt);
    },
  };
}

/** Scenes that go to the engine together, which computes what they share once. */
export interface Batch {
  caseNumber: number;
  /** What each scene is asked. It is known without a model. */
  asked: { about: Omit<ItemInfo, 'verdict'>; questions: QuestionName[] }[];
  conditions: Harness[];
  scenes(model: ScoringModel, pool: PoolFile): Promise<Scene[]>;
}

function jobOf({ caseNumber, asked, conditions, scenes }: Batch, info: ModelInfo, pool: PoolFile): Job {
  return {
    caseNumber,
    keys: asked.flatMap(({ about, questions }) => questions.map((question) => recordKey(info, about, question))),
    async *run(given, missing) {
      const model = given as ScoringModel;
      const made = await scenes(model, pool);
      const scored = await Promise.all(made.map((scene) => scoreScene(model, scene, conditions, missing)));
      yield { records: scored.flatMap(({ records }) => records), refused: scored.flatMap(({ refused }) => refused) };
    },
  };
}

export function probeWork(folder: string, entries: PoolEntry[], batches: Batch[]): Work {
  const pool = new PoolFile(folder, entries);
  return {
    *jobs(info) {
      for (const batch of batches) yield jobOf(batch, info, pool);
    },
    begin: () => pool.begin(),
    close: () => pool.close(),
  };
}
