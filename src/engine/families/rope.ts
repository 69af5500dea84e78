/** Rotary embeddings from a config of transformers 4 or 5. */
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';
import { type Rotary, Unsupported } from './architecture.ts';

export const positive = z.number().positive();

const oneRope = z.never('this family has one rope for all its layers').optional();

export const partialRopeSchema = z.looseObject({
  rope_theta: positive.optional(),
  rope_type: z.string().optional(),
  type: z.string().optional(),
  partial_rotary_factor: positive.max(1).nullish(),
  original_max_position_embeddings: positive.optional(),
  full_attention: oneRope,
  sliding_attention: oneRope,
});
export type Rope = z.infer<typeof partialRopeSchema>;

export const wholeHeads = z.literal(1, 'this family does not support it').nullish();

/** Most families turn the whole of each head. */
export const ropeSchema = partialRopeSchema.extend({ partial_rotary_factor: wholeHeads });

/** For families whose sliding layers have a rope of their own. */
export const ropePerLayerType = z
  .strictObject({ full_attention: ropeSchema.nullish(), sliding_attention: ropeSchema.nullish() })
  .nullish();

/** transformers 4's name wins, unless it is empty. */
export function ropeIn(config: { rope_scaling?: Rope | null; rope_parameters?: Rope | null }): Rope {
  return (Object.keys(config.rope_scaling ?? {}).length > 0 ? config.rope_scaling : config.rope_parameters) ?? {};
}

interface Unscaled {
  /** The positions that each pair takes to turn by one radian. */
  periods: number[];
  base: number;
  /** The model's window now, and the one that it was first trained with. */
  window: number;
  firstWindow: number;
}

const { fround } = Math;

const linearSchema = z.object({ factor: positive });
const llama3Schema = linearSchema.extend({ low_freq_factor: positive, high_freq_factor: positive });
const stretchSchema = z.object({ factor: positive.nullish(), attention_factor: positive.nullish() });
const longSchema = stretchSchema.extend({ short_factor: z.array(positive), long_factor: z.array(positive) });
const yarnSchema = stretchSchema.extend({
  beta_fast: positive.nullish(),
  beta_slow: positive.nullish(),
  mscale: z.number().nullish(),
  mscale_all_dim: z.number().nullish(),
  truncate: z.boolean().default(true),
});

const withinZeroAndOne = (value: number): number => Math.min(1, Math.max(0, value));

/** `slowed` says how much of each pair's rate is divided by the factor. */
function blended(periods: number[], factor: number, slowed: (rate: number, pair: number) => number): number[] {
  return periods.map((period, pair) => {
    const rate = fround(1 / period);
    const share = withinZeroAndOne(slowed(rate, pair));
    return fround((1 - share) * rate + (share * rate) / factor);
  });
}

function llama3(rope: Rope, { periods, firstWindow }: Unscaled): Rotary {
  const { factor, low_freq_factor: low, high_freq_factor: high } = validate(llama3Schema, rope);
  const turns = (rate: number): number => (firstWindow * rate) / (2 * Math.PI);
  return { rates: blended(periods, factor, (rate) => (high - turns(rate)) / (high - low)), scale: 1 };
}

function yarn(rope: Rope, { periods, base, window, firstWindow }: Unscaled): Rotary {
  const settings = validate(yarnSchema, rope);
  const factor = settings.factor ?? window / firstWindow;
  const pairThatTurns = (times: number): number =>
    (periods.length * Math.log(firstWindow / (2 * Math.PI * times))) / Math.log(base);
  const fast = pairThatTurns(settings.beta_fast ?? 32);
  const slow = pairThatTurns(settings.beta_slow ?? 1);
  const first = Math.max(0, settings.truncate ? Math.floor(fast) : fast);
  const last = Math.min(2 * periods.length - 1, settings.truncate ? Math.ceil(slow) : slow);
  const gain = (weight: number): number => (factor <= 1 ? 1 : 1 + 0.1 * weight * Math.log(factor));
  const { mscale, mscale_all_dim: overall } = settings;
  return {
    rates: blended(periods, factor, (_, pair) => (pair - first) / (last - first || 0.001)),
    scale: settings.attention_factor ?? (mscale && overall ? gain(mscale) / gain(overall) : gain(1)),
    window: Math.floor(factor * firstWindow),
  };
}

function longrope(rope: Rope, { periods, window, firstWindow }: Unscaled): Rotary {
  const settings = validate(longSchema, rope);
  const factor = settings.factor ?? window / firstWindow;
  const stretchedBy = (factors: number[]): number[] => {
    if (factors.length !== periods.length)
      throw new InputError(`"short_factor" and "long_factor" must each have ${periods.length} entries.`);
    return periods.map((period, pair) => fround(1 / fround(fround(factors[pair]) * period)));
  };
  return {
    rates: stretchedBy(settings.short_factor),
    scale: settings.attention_factor ?? (factor <= 1 ? 1 : Math.sqrt(1 + Math.log(factor) / Math.log(firstWindow))),
    long: { over: firstWindow, rates: stretchedBy(settings.long_factor) },
  };
}

/** The pairs and their rates are those of a whole head, but only the first pairs turn. */
function proportional(rope: Rope, { periods }: Unscaled): Rotary {
  const turning = Math.floor(periods.length * (rope.partial_rotary_factor ?? 1));
  const rates = blended(periods, validate(stretchSchema, rope).factor ?? 1, () => 1);
  return { rates: rates.fill(0, turning), scale: 1 };
}

const kinds: Record<string, (rope: Rope, unscaled: Unscaled) => Rotary> = {
  default: (_, { periods }) => ({ rates: blended(periods, 1, () => 0), scale: 1 }),
  linear: (rope, { periods }) => ({ rates: blended(periods, validate(linearSchema, rope).factor, () => 1), scale: 1 }),
  llama3,
  yarn,
  longrope,
  proportional,
};

/** Rounded to float32 at the steps where PyTorch rounds, since the error grows with the position. */
export function rotaryOf(rope: Rope, usualBase: number, headSize: number, window: number): Rotary {
  const kind = rope.rope_type ?? rope.type ?? 'default';
  if (!Object.hasOwn(kinds, kind))
    throw new Unsupported(`rope type "${kind}" is not supported (supported: ${Object.keys(kinds).join(', ')}).`);
  const base = rope.rope_theta ?? usualBase;
  const turned = kind === 'proportional' ? headSize : Math.floor(headSize * (rope.partial_rotary_factor ?? 1));
  if (turned === 0 || turned % 2 !== 0)
    throw new InputError(`"partial_rotary_factor" leaves ${turned} values to turn.`);
  const periods = range(turned / 2).map((pair) => fround(base ** fround((2 * pair) / turned)));
  return kinds[kind](rope, { periods, base, window, firstWindow: rope.original_max_position_embeddings ?? window });
}
