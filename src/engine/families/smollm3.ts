import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';
import type { Family } from './architecture.ts';
import { describeLlama, layerTypes, llamaSchema, reachOf, size } from './llama.ts';
import { positive } from './rope.ts';

const smolSchema = llamaSchema.extend({
  num_key_value_heads: size.nullable().default(4),
  max_position_embeddings: size.default(32_768),
  tie_word_embeddings: z.boolean().default(true),
  rope_theta: positive.default(2_000_000),
  // Despite its name, 1 marks a layer that has rope.
  no_rope_layers: z.array(z.int()).nullish(),
  no_rope_layer_interval: size.default(4),
  use_sliding_window: z.boolean().default(false),
  sliding_window: size.nullish(),
  layer_types: layerTypes,
});

export const smollm3: Family = {
  name: 'smollm3',
  describe(json) {
    const config = validate(smolSchema, json);
    const base = describeLlama('smollm3', config);
    const listed = config.no_rope_layers;
    if (listed && listed.length < base.layers) throw new InputError('"no_rope_layers" lacks an entry for some layer.');
    const rotated = range(base.layers).map((layer) =>
      listed ? listed[layer] !== 0 : (layer + 1) % config.no_rope_layer_interval !== 0,
    );
    return {
      ...base,
      rotated,
      reach: reachOf(config.layer_types, base.layers, (layer) => config.use_sliding_window && !rotated[layer]),
      slidingWindow: config.sliding_window ?? Number.POSITIVE_INFINITY,
    };
  },
};
