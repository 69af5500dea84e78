/** What the games probe and the probe of a user's items share. */

import type { Condition } from '../../../transcripts/conditions.ts';
import { conditionsIn } from '../../../transcripts/conditions.ts';
import type { Wording } from '../../../transcripts/wording.ts';
import { questionsOf } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import type { Format } from '../../core/settings.ts';
import { checkPrompt, demand, type Model } from '../../models/model.ts';
import type { Experiment } from '../experiment.ts';
import type { Scene } from './scene.ts';

export interface ProbeOptions {
  formats: Format[];
  conditions: Condition[];
  seed: number;
  wording?: Wording;
}

/** `firsts` has a scene in each format. */
export function probeBasis(
  options: ProbeOptions,
  firsts: Scene[],
): Pick<Experiment, 'kind' | 'seed' | 'unit' | 'check' | 'samples'> {
  if (options.formats.every((format) => conditionsIn(format, options.conditions).length === 0)) {
    throw new InputError('These conditions exist only with --format ragen.');
  }
  // These contexts share beginnings of different lengths, so scoring them makes the cache branch twice.
  const samples = firsts.map((scene) => ({
    format: scene.about.format,
    requests: questionsOf({ ...scene, correct: undefined }, ['pre', 'fail', 'marker']),
  }));
  return {
    kind: 'probe',
    seed: options.seed,
    unit: 'records',
    samples: () => samples,
    check(model: Model) {
      demand('score', model.info.model, model.can, 'The probe');
      for (const { requests } of samples) checkPrompt(model, requests[0].prompt);
    },
  };
}
