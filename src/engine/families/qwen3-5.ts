/** Qwen3.5, most of whose layers are recurrent, under the gated delta rule. */
import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family, Recurrence } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike, size, taps, withMixer } from './llama.ts';
import { textPartOf } from './multimodal.ts';
import { partialRopeSchema, positive } from './rope.ts';

const textSchema = llamaSchema.extend({
  num_key_value_heads: size.default(4),
  head_dim: size.max(4096).default(256),
  max_position_embeddings: size.default(32_768),
  partial_rotary_factor: positive.max(1).default(0.25),
  // Its "mrope" sections are for an image's height and width. In text they all hold the token's position.
  rope_scaling: partialRopeSchema.nullish(),
  rope_parameters: partialRopeSchema.nullish(),
  linear_conv_kernel_dim: taps.default(4),
  linear_key_head_dim: size.default(128),
  linear_value_head_dim: size.default(128),
  linear_num_key_heads: size.default(16),
  linear_num_value_heads: size.default(32),
  output_gate_type: z.enum(['swish', 'silu'], 'this setting is not supported').nullish(),
  full_attention_interval: size.default(4),
  layer_types: z.array(z.enum(['full_attention', 'linear_attention'])).nullish(),
});

const source = namedLike({
  convolved: 'layers.#.linear_attn.in_proj_qkv',
  'output-gate': 'layers.#.linear_attn.in_proj_z',
  step: 'layers.#.linear_attn.in_proj_a',
  strength: 'layers.#.linear_attn.in_proj_b',
  convolution: 'layers.#.linear_attn.conv1d',
  'step-bias': 'layers.#.linear_attn.dt_bias',
  'decay-rate': 'layers.#.linear_attn.A_log',
  'mixer-norm': 'layers.#.linear_attn.norm',
  'mixer-output': 'layers.#.linear_attn.out_proj',
});

export const qwen35Text: Family = {
  name: 'qwen3_5_text',
  describe(json) {
    const config = validate(textSchema, json);
    const base = describeLlama('qwen3_5_text', config);
    const mixer: Recurrence = {
      kind: 'delta',
      taps: config.linear_conv_kernel_dim,
      heads: config.linear_num_value_heads,
      valueSize: config.linear_value_head_dim,
      keyHeads: config.linear_num_key_heads,
      keySize: config.linear_key_head_dim,
    };
    return {
      ...withMixer(base, mixer, config.layer_types, (layer) => (layer + 1) % config.full_attention_interval === 0),
      norm: { ...base.norm, offset: 1 },
      queryKeyNorm: 'head',
      gatedAttention: true,
      // These guess the token after the next, for a server's drafts.
      unusedTensors: [/^mtp\./],
      source,
    };
  },
};

export const qwen35 = textPartOf('qwen3_5', /^visual\./, qwen35Text.describe);
