import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeLlama, layerTypes, llamaSchema, size, slidingThroughout } from './llama.ts';

const mistralSchema = llamaSchema.extend({
  num_key_value_heads: size.nullable().default(8),
  max_position_embeddings: size.default(131_072),
  sliding_window: size.nullable().default(4096),
  layer_types: layerTypes,
});

export const mistral: Family = {
  name: 'mistral',
  describe(json) {
    const config = validate(mistralSchema, json);
    return {
      ...describeLlama('mistral', config),
      ...slidingThroughout(config.sliding_window, config.num_hidden_layers, config.layer_types),
    };
  },
};
