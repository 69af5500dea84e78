import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family, Projection } from './architecture.ts';
import { depth, describeLlama, llamaSchema, namedLike, size } from './llama.ts';

const unsupported = z.literal(false, 'this setting is not supported').optional();

const gpt2Schema = z.object({
  n_layer: depth,
  n_embd: size,
  n_head: size,
  // transformers takes these names too, and they win.
  num_attention_heads: size.optional(),
  num_hidden_layers: depth.optional(),
  n_inner: size.nullish(),
  n_positions: size.default(1024),
  vocab_size: size.default(50_257),
  layer_norm_epsilon: z.number().positive().default(1e-5),
  activation_function: z.string().default('gelu_new'),
  scale_attn_weights: z.boolean().default(true),
  tie_word_embeddings: z.boolean().default(true),
  scale_attn_by_inverse_layer_idx: unsupported,
  add_cross_attention: unsupported,
});

const projections: Projection[] = ['query', 'key', 'value', 'output', 'up', 'down'];

const nameOf = namedLike({
  embedding: 'wte',
  positions: 'wpe',
  final: 'ln_f',
  query: 'h.#.attn.c_attn',
  key: 'h.#.attn.c_attn',
  value: 'h.#.attn.c_attn',
  output: 'h.#.attn.c_proj',
  up: 'h.#.mlp.c_fc',
  down: 'h.#.mlp.c_proj',
  'attention-before': 'h.#.ln_1',
  'mlp-before': 'h.#.ln_2',
});

export const gpt2: Family = {
  name: 'gpt2',
  describe(json) {
    const config = validate(gpt2Schema, json);
    const sizes = validate(llamaSchema, {
      num_hidden_layers: config.num_hidden_layers ?? config.n_layer,
      hidden_size: config.n_embd,
      intermediate_size: config.n_inner ?? 4 * config.n_embd,
      num_attention_heads: config.num_attention_heads ?? config.n_head,
      vocab_size: config.vocab_size,
      max_position_embeddings: config.n_positions,
      hidden_act: config.activation_function,
      tie_word_embeddings: config.tie_word_embeddings,
    });
    const base = describeLlama('gpt2', sizes);
    return {
      ...base,
      norm: { kind: 'layer', epsilon: config.layer_norm_epsilon, offset: 0 },
      biased: projections,
      mlp: 'plain',
      attentionScale: config.scale_attn_weights ? base.attentionScale : 1,
      learnedPositions: true,
      rotated: base.rotated.map(() => false),
      source: (part, layer) => ({
        ...nameOf(part, layer),
        inputMajor: projections.includes(part as Projection),
      }),
    };
  },
};
