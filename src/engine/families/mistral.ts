import { z } from 'zod';
import { validate } from '../../core/files.ts';
import { type Architecture, type Family, Unsupported } from './architecture.ts';
import { describeLlama, layerTypes, llamaSchema, size, slidingThroughout } from './llama.ts';
import { textPartOf } from './multimodal.ts';
import { positive, ropeIn } from './rope.ts';

const mistralSchema = llamaSchema.extend({
  num_key_value_heads: size.nullable().default(8),
  max_position_embeddings: size.default(131_072),
  sliding_window: size.nullable().default(4096),
  layer_types: layerTypes,
});

function describeMistral(family: string, config: z.infer<typeof mistralSchema>): Architecture {
  return {
    ...describeLlama(family, config),
    ...slidingThroughout(config.sliding_window, config.num_hidden_layers, config.layer_types),
  };
}

export const mistral: Family = {
  name: 'mistral',
  describe: (config) => describeMistral('mistral', validate(mistralSchema, config)),
};

export const ministral: Family = {
  name: 'ministral',
  describe: (config) => describeMistral('ministral', validate(mistralSchema, config)),
};

const ministral3Schema = mistralSchema.extend({
  head_dim: size.max(4096).default(128),
  max_position_embeddings: size.default(262_144),
  rms_norm_eps: positive.default(1e-5),
  sliding_window: size.nullable().default(null),
});

const growthSchema = z.object({ llama_4_scaling_beta: z.number(), original_max_position_embeddings: positive });

export const ministral3: Family = {
  name: 'ministral3',
  describe(json) {
    const config = validate(ministral3Schema, json);
    const growth = validate(growthSchema, ropeIn(config));
    return {
      // transformers gives all this family's layers the same reach, whatever the config lists.
      ...describeMistral('ministral3', { ...config, layer_types: undefined }),
      queryGrowth: { rate: growth.llama_4_scaling_beta, every: growth.original_max_position_embeddings },
    };
  },
};

export const mistral3 = textPartOf('mistral3', /^(vision_tower|multi_modal_projector)\./, (config) => {
  const family = [mistral, ministral, ministral3].find(({ name }) => name === (config.model_type ?? 'mistral'));
  if (!family) throw new Unsupported(`a "mistral3" model whose text part is "${config.model_type}" is not supported.`);
  return { ...family.describe(config), tied: true };
});
