/** What the games probe and the probe of a user's items share. */

import { conditionsIn, findCondition } from '../../../transcripts/conditions.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { type Catalog, constrainsDecoder } from '../../arena/catalog.ts';
import { type Question, questionsOf } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import type { Variant } from '../../core/settings.ts';
import { checkPrompt, type Model, requireAbility } from '../../models/model.ts';
import type { Plan } from '../plan.ts';
import type { Curve } from './curves.ts';
import type { Scene } from './scene.ts';

export interface ProbeOptions {
  formats: FormatName[];
  /** Of the listed ones. */
  conditions: string[];
  /** A user's variants, and the harnesses that are probed, each as a variant of itself. */
  variants?: Variant[];
  curves?: Curve[];
  seed: number;
  wording?: Wording;
  catalog: Catalog;
}

export type QuestionName = Pick<Question, 'condition' | 'candidate'>;

/** Sees each scene before any model is loaded, and notices the variants that would change no prompt. It keeps no prompt. */
export class VariantTracker {
  private readonly asked = new Set<string>();
  private readonly unlikePlain = new Set<string>();

  constructor(private readonly options: ProbeOptions) {}

  addedQuestions(scene: Scene): QuestionName[] {
    const [plain] = questionsOf({ ...scene, added: [] }, ['fail']);
    for (const { condition, prompt } of scene.added ?? []) {
      this.asked.add(condition);
      if (fingerprint(prompt) !== fingerprint(plain.prompt)) this.unlikePlain.add(condition);
    }
    return questionsOf(scene, []).map(({ condition, candidate }) => ({ condition, candidate }));
  }

  /** Where a variant's row would not mean what it seems to. */
  notices(): string[] {
    return (this.options.variants ?? []).flatMap((variant) => {
      const { name, record, keep, wording } = variant;
      if (!this.asked.has(name)) return [`No item has the record of ${name}, so it is not scored.`];
      if (constrainsDecoder(variant))
        return [`${name} also constrains the decoder. The probe scores its context alone; rollouts show the rest.`];
      if (keep) return [`${name} keeps only the latest failure. The probe scores a first one; rollouts show the rest.`];
      const changesNothing = !this.unlikePlain.has(name) && (Object.keys(wording).length > 0 || name !== record);
      return changesNothing ? [`${name} changes no sentence that these items use, so it scores as fail does.`] : [];
    });
  }
}

export function describeConditions({ formats, conditions, variants = [], curves = [] }: ProbeOptions): string {
  const listed = conditions.filter((name) => formats.some((format) => conditionsIn(format, [name]).length > 0));
  const names = [...listed, ...variants.map(({ name }) => name)];
  return `conditions: ${names.join(', ')}${curves.length > 0 ? `; curves: ${curves.join(', ')}` : ''}`;
}

/** `firsts` has a scene in each format. */
export function probeBasis(
  options: ProbeOptions,
  firsts: Scene[],
): Pick<Plan, 'kind' | 'seed' | 'unit' | 'check' | 'samples' | 'settings'> {
  const { wording, variants = [], catalog: _, ...settings } = options;
  const { formats, conditions } = options;
  if (variants.length === 0 && formats.every((format) => conditionsIn(format, conditions).length === 0))
    throw new InputError(`These conditions exist only with --format ${findCondition(conditions[0])?.onlyIn}.`);
  // These contexts share beginnings of different lengths, so scoring them makes the cache branch twice.
  const samples = firsts.map((scene) => ({
    format: scene.about.format,
    requests: questionsOf({ ...scene, correct: undefined }, ['pre', 'fail', 'marker']),
  }));
  return {
    kind: 'probe',
    seed: options.seed,
    unit: 'records',
    settings: { ...settings, conditions: [...conditions, ...variants.map(({ name }) => name)] },
    samples: () => samples,
    check(model: Model) {
      requireAbility('score', model.info.model, model.can, 'The probe');
      for (const { requests } of samples) checkPrompt(model, requests[0].prompt);
    },
  };
}
