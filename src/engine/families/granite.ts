import { z } from 'zod';
import { validate } from '../../core/files.ts';
import { type Architecture, type Family, Unsupported } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike, size } from './llama.ts';
import { positive } from './rope.ts';

const graniteSchema = llamaSchema.extend({
  embedding_multiplier: positive.default(1),
  attention_multiplier: positive.default(1),
  residual_multiplier: positive.default(1),
  logits_scaling: positive.default(1),
});

const hybridSchema = graniteSchema.extend({
  layer_types: z.array(z.string()).nullish(),
  num_local_experts: z.int().default(8),
  shared_intermediate_size: size.default(1024),
  position_embedding_type: z.string().nullish(),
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

/** Those of Granite 4 that have attention in every layer, and no experts. */
export const granite4: Family = {
  name: 'granitemoehybrid',
  describe(json) {
    const config = validate(hybridSchema, json);
    if (!config.layer_types?.every((type) => type === 'attention' || type === 'full_attention'))
      throw new Unsupported('this model has state-space layers, which cannot score many branches in one pass.');
    if (config.num_local_experts > 0) throw new Unsupported('a mixture of experts is not supported.');
    const base = describeGranite('granitemoehybrid', { ...config, intermediate_size: config.shared_intermediate_size });
    return {
      ...base,
      rotated: base.rotated.map(() => config.position_embedding_type === 'rope'),
      source: namedLike({
        gate: 'layers.#.shared_mlp.input_linear',
        up: 'layers.#.shared_mlp.input_linear',
        down: 'layers.#.shared_mlp.output_linear',
      }),
    };
  },
};
