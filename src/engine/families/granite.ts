import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { validate } from '../../core/files.ts';
import { type Architecture, type Family, type Recurrence, Unsupported } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike, size, taps, withMixer } from './llama.ts';
import { positive } from './rope.ts';

const graniteSchema = llamaSchema.extend({
  embedding_multiplier: positive.default(1),
  attention_multiplier: positive.default(1),
  residual_multiplier: positive.default(1),
  logits_scaling: positive.default(1),
});

/** As transformers writes the range from 0 to infinity. */
const NO_LIMIT = [0, { __float__: 'Infinity' }];

const hybridSchema = graniteSchema.extend({
  layer_types: z.array(z.enum(['attention', 'full_attention', 'mamba', 'linear_attention'])).nullish(),
  num_local_experts: z.int().default(8),
  shared_intermediate_size: size.default(1024),
  position_embedding_type: z.string().nullish(),
  mamba_n_heads: size.default(128),
  mamba_n_groups: size.default(1),
  mamba_d_state: size.default(256),
  mamba_d_conv: taps.default(4),
  mamba_expand: size.default(2),
  mamba_conv_bias: z.boolean().default(true),
  mamba_proj_bias: z.boolean().default(false),
  time_step_limit: z
    .unknown()
    .refine((limit) => !limit || isDeepStrictEqual(limit, NO_LIMIT), 'a limit on the step is not supported')
    .optional(),
});

function describeGranite(family: string, config: z.infer<typeof graniteSchema>): Architecture {
  return {
    ...describeLlama(family, config),
    embeddingScale: config.embedding_multiplier,
    attentionScale: config.attention_multiplier,
    residualScale: config.residual_multiplier,
    logitDivisor: config.logits_scaling,
  };
}

export const granite3: Family = {
  name: 'granite',
  describe: (config) => describeGranite('granite', validate(graniteSchema, config)),
};

const hybridSource = namedLike({
  gate: 'layers.#.shared_mlp.input_linear',
  up: 'layers.#.shared_mlp.input_linear',
  down: 'layers.#.shared_mlp.output_linear',
  'output-gate': 'layers.#.mamba.in_proj',
  convolved: 'layers.#.mamba.in_proj',
  step: 'layers.#.mamba.in_proj',
  convolution: 'layers.#.mamba.conv1d',
  'step-bias': 'layers.#.mamba.dt_bias',
  'decay-rate': 'layers.#.mamba.A_log',
  skip: 'layers.#.mamba.D',
  'mixer-norm': 'layers.#.mamba.norm',
  'mixer-output': 'layers.#.mamba.out_proj',
});

/** Those of Granite 4 that have no experts, with or without Mamba layers. */
export const granite4: Family = {
  name: 'granitemoehybrid',
  describe(json) {
    const config = validate(hybridSchema, json);
    if (config.num_local_experts > 0) throw new Unsupported('a mixture of experts is not supported.');
    const base = describeGranite('granitemoehybrid', { ...config, intermediate_size: config.shared_intermediate_size });
    const mixer: Recurrence = {
      kind: 'mamba',
      taps: config.mamba_d_conv,
      heads: config.mamba_n_heads,
      valueSize: (config.mamba_expand * base.hidden) / config.mamba_n_heads,
      keyHeads: config.mamba_n_groups,
      keySize: config.mamba_d_state,
    };
    const biased = [...base.biased];
    if (config.mamba_conv_bias) biased.push('convolution');
    if (config.mamba_proj_bias) biased.push('output-gate', 'convolved', 'step', 'mixer-output');
    const rotated = base.rotated.map(() => config.position_embedding_type === 'rope');
    return withMixer({ ...base, biased, rotated, source: hybridSource }, mixer, config.layer_types, () => false);
  },
};
