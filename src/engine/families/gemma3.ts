import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeGemma, gemmaSchema } from './gemma2.ts';
import { size } from './llama.ts';
import { textPartOf } from './multimodal.ts';
import { positive, ropePerLayerType, rotaryOf } from './rope.ts';

const textSchema = gemmaSchema.extend({
  vocab_size: size.default(262_208),
  max_position_embeddings: size.default(131_072),
  final_logit_softcapping: positive.nullable().default(null),
  attn_logit_softcapping: z.null('Gemma 3 has no soft-capped attention').default(null),
  sliding_window_pattern: size.default(6),
  rope_theta: positive.default(1_000_000),
  rope_local_base_freq: positive.default(10_000),
  rope_parameters: ropePerLayerType,
});

export const gemma3Text: Family = {
  name: 'gemma3_text',
  describe(json) {
    const config = validate(textSchema, json);
    const base = describeGemma('gemma3_text', { ...config, rope_parameters: undefined }, config.sliding_window_pattern);
    const { headSize, window } = base;
    const ropes = config.rope_parameters;
    return {
      ...base,
      queryKeyNorm: 'head',
      rotary: {
        global: rotaryOf({ ...ropes?.full_attention, ...config.rope_scaling }, config.rope_theta, headSize, window),
        local: rotaryOf({ ...ropes?.sliding_attention }, config.rope_local_base_freq, headSize, window),
      },
    };
  },
};

/** transformers does not cap this one's logits. */
export const gemma3 = textPartOf('gemma3', /^(vision_tower|multi_modal_projector)\./, (config) => ({
  ...gemma3Text.describe(config),
  tied: true,
  logitCap: undefined,
}));
