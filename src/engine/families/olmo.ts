import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Architecture, Family } from './architecture.ts';
import { describeLlama, type LlamaConfig, layerTypes, llamaSchema, namedLike, reachOf, size } from './llama.ts';
import { positive, ropePerLayerType, ropeSchema, rotaryOf } from './rope.ts';

const olmo2Schema = llamaSchema.extend({ rms_norm_eps: positive.default(1e-5) });

/** Early versions of transformers 5 saved one rope. As with `rope_scaling`, its scaling is for the full layers only. */
function byLayerType(ropes: unknown): unknown {
  const { data: one } = ropeSchema.safeParse(ropes);
  return one ? { full_attention: one, sliding_attention: { rope_theta: one.rope_theta } } : ropes;
}

const olmo3Schema = olmo2Schema.extend({
  sliding_window: size.default(4096),
  layer_types: layerTypes,
  rope_theta: positive.default(500_000),
  rope_parameters: z.preprocess(byLayerType, ropePerLayerType),
});

function describeOlmo(family: string, config: LlamaConfig): Architecture {
  return {
    ...describeLlama(family, config),
    normsAt: ['after'],
    queryKeyNorm: 'projection',
    source: namedLike({
      'attention-after': 'layers.#.post_attention_layernorm',
      'mlp-after': 'layers.#.post_feedforward_layernorm',
    }),
  };
}

export const olmo2: Family = {
  name: 'olmo2',
  describe: (config) => describeOlmo('olmo2', validate(olmo2Schema, config)),
};

export const olmo3: Family = {
  name: 'olmo3',
  describe(json) {
    const config = validate(olmo3Schema, json);
    const base = describeOlmo('olmo3', { ...config, rope_parameters: undefined });
    const { headSize, window } = base;
    const ropes = config.rope_parameters;
    return {
      ...base,
      reach: reachOf(config.layer_types, base.layers, (layer) => (layer + 1) % 4 !== 0),
      slidingWindow: config.sliding_window,
      rotary: {
        global: rotaryOf({ ...ropes?.full_attention, ...config.rope_scaling }, config.rope_theta, headSize, window),
        local: rotaryOf({ ...ropes?.sliding_attention }, config.rope_theta, headSize, window),
      },
    };
  },
};
