/** LFM2 and LFM2.5, most of whose layers are short convolutions. */
import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike, size, taps, withMixer } from './llama.ts';
import { positive } from './rope.ts';

const lfm2Schema = llamaSchema.extend({
  num_key_value_heads: size.default(8),
  max_position_embeddings: size.default(128_000),
  rope_theta: positive.default(1_000_000),
  norm_eps: positive.default(1e-5),
  intermediate_size: size.default(12_288),
  tie_word_embeddings: z.boolean().default(true),
  // The makers' names for the two above, which win.
  block_ff_dim: size.optional(),
  tie_embedding: z.boolean().optional(),
  block_auto_adjust_ff_dim: z.boolean().default(true),
  block_ffn_dim_multiplier: positive.nullable().default(1),
  block_multiple_of: size.default(256),
  conv_bias: z.boolean().default(false),
  conv_L_cache: taps.default(3),
  full_attn_idxs: z.array(z.int()).nullish(),
  layer_types: z.array(z.enum(['full_attention', 'conv'])).nullish(),
});

function intermediateOf(config: z.infer<typeof lfm2Schema>): number {
  const { block_ffn_dim_multiplier: multiplier, block_multiple_of: unit } = config;
  const stated = config.block_ff_dim ?? config.intermediate_size;
  if (!config.block_auto_adjust_ff_dim) return stated;
  const narrowed = Math.floor((2 * stated) / 3);
  return multiplier === null ? narrowed : unit * Math.ceil(Math.floor(multiplier * narrowed) / unit);
}

const source = namedLike({
  final: 'embedding_norm',
  'attention-before': 'layers.#.operator_norm',
  output: 'layers.#.self_attn.out_proj',
  'query-norm': 'layers.#.self_attn.q_layernorm',
  'key-norm': 'layers.#.self_attn.k_layernorm',
  'input-gate': 'layers.#.conv.in_proj',
  'output-gate': 'layers.#.conv.in_proj',
  convolved: 'layers.#.conv.in_proj',
  convolution: 'layers.#.conv.conv',
  'mixer-output': 'layers.#.conv.out_proj',
  'mlp-before': 'layers.#.ffn_norm',
  gate: 'layers.#.feed_forward.w1',
  up: 'layers.#.feed_forward.w3',
  down: 'layers.#.feed_forward.w2',
});

export const lfm2: Family = {
  name: 'lfm2',
  describe(json) {
    const config = validate(lfm2Schema, json);
    const base = describeLlama('lfm2', {
      ...config,
      hidden_act: 'silu',
      intermediate_size: intermediateOf(config),
      rms_norm_eps: config.norm_eps,
      tie_word_embeddings: config.tie_embedding ?? config.tie_word_embeddings,
    });
    const mixer = { kind: 'convolution', taps: config.conv_L_cache } as const;
    return {
      ...withMixer(base, mixer, config.layer_types, (layer) => config.full_attn_idxs?.includes(layer) ?? true),
      queryKeyNorm: 'head',
      biased: config.conv_bias ? ['input-gate', 'output-gate', 'convolved', 'convolution', 'mixer-output'] : [],
      source,
    };
  },
};
