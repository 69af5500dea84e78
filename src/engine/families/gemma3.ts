import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeGemma, gemmaSchema } from './gemma2.ts';
import { size } from './llama.ts';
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

const multimodalSchema = z.object({ text_config: z.unknown(), tie_word_embeddings: z.boolean().nullish() });

/** The text part of a checkpoint that also reads images. transformers does not cap this one's logits. */
export const gemma3: Family = {
  name: 'gemma3',
  describe(json) {
    const config = validate(multimodalSchema, json);
    return {
      ...gemma3Text.describe(config.text_config ?? {}),
      family: 'gemma3',
      tied: config.tie_word_embeddings ?? true,
      logitCap: undefined,
      unusedTensors: /^(vision_tower|multi_modal_projector)\./,
    };
  },
};
