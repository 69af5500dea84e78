/** Rotary frequencies from a config of transformers 4 or 5. */
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';

const positive = z.number().positive();

export const ropeSchema = z.looseObject({
  rope_theta: positive.optional(),
  rope_type: z.string().optional(),
  type: z.string().optional(),
  partial_rotary_factor: z.number().nullish(),
});
export type Rope = z.infer<typeof ropeSchema>;

const linearSchema = z.object({ factor: positive });
const llama3Schema = linearSchema.extend({
  low_freq_factor: positive,
  high_freq_factor: positive,
  original_max_position_embeddings: positive,
});

function scaling(rope: Rope): (frequency: number) => number {
  const kind = rope.rope_type ?? rope.type ?? 'default';
  if (kind === 'default') return (frequency) => frequency;
  if (kind === 'linear') {
    const { factor } = validate(linearSchema, rope);
    return (frequency) => frequency / factor;
  }
  if (kind !== 'llama3') {
    throw new InputError(`rope type "${kind}" is not supported (supported: default, linear, llama3).`);
  }
  const settings = validate(llama3Schema, rope);
  const { factor, low_freq_factor: low, high_freq_factor: high } = settings;
  return (frequency) => {
    const turns = (settings.original_max_position_embeddings * frequency) / (2 * Math.PI);
    const unscaled = turns >= high ? 1 : turns <= low ? 0 : (turns - low) / (high - low);
    return unscaled * frequency + ((1 - unscaled) * frequency) / factor;
  };
}

/** Rounded to float32 at the steps where PyTorch rounds, since the error grows with the position. */
export function frequencies(rope: Rope, base: number, headSize: number): number[] {
  if ((rope.partial_rotary_factor ?? 1) !== 1) throw new InputError('"partial_rotary_factor" is not supported.');
  const scale = scaling(rope);
  const { fround } = Math;
  return range(headSize / 2).map((pair) =>
    fround(scale(fround(1 / fround((rope.rope_theta ?? base) ** fround((2 * pair) / headSize))))),
  );
}
