import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeLlama, layerTypes, llamaSchema, namedLike, reachOf, size } from './llama.ts';
import { frequencies, ropeSchema } from './rope.ts';

const positive = z.number().positive();

const gemmaSchema = llamaSchema.extend({
  num_key_value_heads: size.default(4),
  head_dim: size.max(4096).default(256),
  vocab_size: size.default(262_208),
  max_position_embeddings: size.default(131_072),
  hidden_activation: z.string().default('gelu_pytorch_tanh'),
  tie_word_embeddings: z.boolean().default(true),
  query_pre_attn_scalar: positive.default(256),
  final_logit_softcapping: positive.nullish(),
  attn_logit_softcapping: z.null('soft-capped attention is not supported').optional(),
  use_bidirectional_attention: z.literal(false, 'bidirectional attention is not supported').nullish(),
  sliding_window: size.default(4096),
  sliding_window_pattern: size.default(6),
  layer_types: layerTypes,
  rope_theta: positive.default(1_000_000),
  rope_local_base_freq: positive.default(10_000),
  rope_parameters: z
    .strictObject({ full_attention: ropeSchema.nullish(), sliding_attention: ropeSchema.nullish() })
    .nullish(),
});

export const gemma3: Family = {
  name: 'gemma3_text',
  describe(json) {
    const config = validate(gemmaSchema, json);
    const base = describeLlama('gemma3_text', { ...config, hidden_act: config.hidden_activation });
    const ropes = config.rope_parameters;
    return {
      ...base,
      norm: { ...base.norm, offset: 1 },
      normsAt: ['before', 'after'],
      queryKeyNorm: 'head',
      embeddingScale: Math.sqrt(base.hidden),
      attentionScale: config.query_pre_attn_scalar ** -0.5,
      logitCap: config.final_logit_softcapping ?? undefined,
      rotary: {
        global: frequencies({ ...ropes?.full_attention, ...config.rope_scaling }, config.rope_theta, base.headSize),
        local: frequencies({ ...ropes?.sliding_attention }, config.rope_local_base_freq, base.headSize),
      },
      reach: reachOf(config.layer_types, base.layers, (layer) => (layer + 1) % config.sliding_window_pattern !== 0),
      slidingWindow: config.sliding_window,
      source: namedLike({
        'attention-after': 'layers.#.post_attention_layernorm',
        'mlp-before': 'layers.#.pre_feedforward_layernorm',
        'mlp-after': 'layers.#.post_feedforward_layernorm',
      }),
    };
  },
};
