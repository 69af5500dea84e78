/** Gemma 2, and what Gemma 3 and 4 keep of it. */
import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Architecture, Family } from './architecture.ts';
import { depth, describeLlama, layerTypes, llamaSchema, namedLike, reachOf, size } from './llama.ts';
import { positive } from './rope.ts';

export const gemmaSchema = llamaSchema.extend({
  num_hidden_layers: depth.default(26),
  hidden_size: size.default(2304),
  intermediate_size: size.default(9216),
  num_attention_heads: size.default(8),
  num_key_value_heads: size.default(4),
  head_dim: size.max(4096).default(256),
  vocab_size: size.default(256_000),
  max_position_embeddings: size.default(8192),
  hidden_activation: z.string().default('gelu_pytorch_tanh'),
  tie_word_embeddings: z.boolean().default(true),
  query_pre_attn_scalar: positive.default(256),
  final_logit_softcapping: positive.nullable().default(30),
  attn_logit_softcapping: positive.nullable().default(50),
  use_bidirectional_attention: z.literal(false, 'bidirectional attention is not supported').nullish(),
  sliding_window: size.default(4096),
  layer_types: layerTypes,
});

export const gemmaNorms = {
  'attention-after': 'layers.#.post_attention_layernorm',
  'mlp-before': 'layers.#.pre_feedforward_layernorm',
  'mlp-after': 'layers.#.post_feedforward_layernorm',
};

/** Unless the config lists its layers, every `globalEvery`th sees the whole sequence. */
export function describeGemma(family: string, config: z.infer<typeof gemmaSchema>, globalEvery: number): Architecture {
  const base = describeLlama(family, { ...config, hidden_act: config.hidden_activation });
  return {
    ...base,
    norm: { ...base.norm, offset: 1 },
    normsAt: ['before', 'after'],
    embeddingScale: Math.sqrt(base.hidden),
    attentionScale: config.query_pre_attn_scalar ** -0.5,
    attentionCap: config.attn_logit_softcapping ?? undefined,
    logitCap: config.final_logit_softcapping ?? undefined,
    reach: reachOf(config.layer_types, base.layers, (layer) => (layer + 1) % globalEvery !== 0),
    slidingWindow: config.sliding_window,
    source: namedLike(gemmaNorms),
  };
}

export const gemma2: Family = {
  name: 'gemma2',
  describe: (config) => describeGemma('gemma2', validate(gemmaSchema, config), 2),
};
