import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import type { Architecture, Family } from './architecture.ts';
import { describeLlama, layerTypes, llamaSchema, reachOf, size } from './llama.ts';

const qwenSchema = llamaSchema.extend({
  max_position_embeddings: size.default(32_768),
  use_sliding_window: z.boolean().default(false),
  sliding_window: size.nullable().default(4096),
  max_window_layers: z.int().default(28),
  layer_types: layerTypes,
});

function describeQwen(family: string, config: z.infer<typeof qwenSchema>): Architecture {
  const window = config.use_sliding_window ? config.sliding_window : null;
  const reach = reachOf(
    config.layer_types,
    config.num_hidden_layers,
    (layer) => window !== null && layer >= config.max_window_layers,
  );
  if (window === null && reach.includes('local')) {
    throw new InputError('"layer_types" has sliding layers, but no sliding window is in use.');
  }
  return { ...describeLlama(family, config), reach, slidingWindow: window ?? Number.POSITIVE_INFINITY };
}

export const qwen2: Family = {
  name: 'qwen2',
  describe: (config) => ({ ...describeQwen('qwen2', validate(qwenSchema, config)), biased: ['query', 'key', 'value'] }),
};

export const qwen3: Family = {
  name: 'qwen3',
  describe(json) {
    const config = validate(qwenSchema, json);
    return { ...describeQwen('qwen3', { ...config, head_dim: config.head_dim ?? 128 }), queryKeyNorm: 'head' };
  },
};
