/** Llama, and the reading of config.json that its relatives start from. */
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';
import type { Architecture, Family, Part, Projection, Reach, Source } from './architecture.ts';
import { frequencies, ropeSchema } from './rope.ts';

export const size = z
  .int()
  .positive()
  .max(2 ** 24);
export const depth = z.int().positive().max(1024);

export const llamaSchema = z.object({
  num_hidden_layers: depth,
  hidden_size: size,
  intermediate_size: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.max(4096).nullish(),
  vocab_size: size,
  max_position_embeddings: size.default(2048),
  rms_norm_eps: z.number().positive().default(1e-6),
  hidden_act: z.string().default('silu'),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(false),
  rope_theta: z.number().positive().default(10_000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  partial_rotary_factor: z.number().nullish(),
});

export const layerTypes = z.array(z.enum(['full_attention', 'sliding_attention'])).nullish();

/** From `layer_types` where the config has it, otherwise by the family's own rule. */
export function reachOf(
  types: z.infer<typeof layerTypes>,
  layers: number,
  isLocal: (layer: number) => boolean,
): Reach[] {
  if (types && types.length !== layers) throw new InputError('"layer_types" does not have one entry for each layer.');
  return range(layers).map((layer) =>
    (types ? types[layer] === 'sliding_attention' : isLocal(layer)) ? 'local' : 'global',
  );
}

function activationOf(name: string): Architecture['activation'] {
  if (name === 'silu' || name === 'swish') return 'silu';
  if (name === 'gelu_new' || name === 'gelu_pytorch_tanh') return 'gelu-tanh';
  throw new InputError(`the activation "${name}" is not supported.`);
}

const modules: Partial<Record<Part, string>> = {
  embedding: 'embed_tokens',
  final: 'norm',
  head: 'lm_head',
  query: 'layers.#.self_attn.q_proj',
  key: 'layers.#.self_attn.k_proj',
  value: 'layers.#.self_attn.v_proj',
  output: 'layers.#.self_attn.o_proj',
  'query-norm': 'layers.#.self_attn.q_norm',
  'key-norm': 'layers.#.self_attn.k_norm',
  gate: 'layers.#.mlp.gate_proj',
  up: 'layers.#.mlp.up_proj',
  down: 'layers.#.mlp.down_proj',
  'attention-before': 'layers.#.input_layernorm',
  'mlp-before': 'layers.#.post_attention_layernorm',
};

/** Llama's tensor names with a family's own on top; `#` is the layer's number. */
export function namedLike(changes: Partial<Record<Part, string>>): Architecture['source'] {
  return (part, layer): Source => ({ module: `${changes[part] ?? modules[part]}`.replace('#', `${layer}`) });
}

export function describeLlama(family: string, config: z.infer<typeof llamaSchema>): Architecture {
  const heads = config.num_attention_heads;
  const kvHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? config.hidden_size / heads;
  if (heads % kvHeads !== 0 || headSize % 2 !== 0) {
    throw new InputError(`${heads} heads of size ${headSize} over ${kvHeads} key-value heads do not fit together.`);
  }
  const rope = {
    partial_rotary_factor: config.partial_rotary_factor,
    ...(config.rope_scaling ?? config.rope_parameters),
  };
  const rotary = frequencies(rope, config.rope_theta, headSize);
  const attention: Projection[] = config.attention_bias ? ['query', 'key', 'value', 'output'] : [];
  const mlp: Projection[] = config.mlp_bias ? ['gate', 'up', 'down'] : [];
  return {
    family,
    layers: config.num_hidden_layers,
    hidden: config.hidden_size,
    intermediate: config.intermediate_size,
    heads,
    kvHeads,
    headSize,
    vocabulary: config.vocab_size,
    window: config.max_position_embeddings,
    norm: { kind: 'rms', epsilon: config.rms_norm_eps, offset: 0 },
    normsAt: ['before'],
    queryKeyNorm: 'none',
    biased: [...attention, ...mlp],
    mlp: 'gated',
    activation: activationOf(config.hidden_act),
    embeddingScale: 1,
    attentionScale: headSize ** -0.5,
    rotary: { global: rotary, local: rotary },
    reach: range(config.num_hidden_layers).map(() => 'global'),
    slidingWindow: Number.POSITIVE_INFINITY,
    tied: config.tie_word_embeddings,
    source: namedLike({}),
  };
}

export const llama: Family = {
  name: 'llama',
  describe: (config) => describeLlama('llama', validate(llamaSchema, config)),
};
