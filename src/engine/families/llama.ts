/** Llama, and the reading of config.json that its relatives start from. */
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';
import {
  type Architecture,
  type Convolution,
  type Family,
  type Projection,
  type Reach,
  type Recurrence,
  type TensorSource,
  Unsupported,
  type WeightRole,
} from './architecture.ts';
import { positive, type Rope, ropeIn, ropeSchema, rotaryOf, wholeHeads } from './rope.ts';

export const size = z
  .int()
  .positive()
  .max(2 ** 24);
export const depth = z.int().positive().max(1024);
export const taps = z.int().min(2).max(64);

export const llamaSchema = z.object({
  num_hidden_layers: depth,
  hidden_size: size,
  intermediate_size: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.max(4096).nullish(),
  vocab_size: size,
  max_position_embeddings: size.default(2048),
  rms_norm_eps: positive.default(1e-6),
  hidden_act: z.string().default('silu'),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(false),
  rope_theta: positive.default(10_000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  partial_rotary_factor: wholeHeads,
  original_max_position_embeddings: size.optional(),
});

export type LlamaConfig = Omit<
  z.infer<typeof llamaSchema>,
  'partial_rotary_factor' | 'rope_scaling' | 'rope_parameters'
> & {
  rope_scaling?: Rope | null;
  rope_parameters?: Rope | null;
  partial_rotary_factor?: number | null;
};

export const layerTypes = z.array(z.enum(['full_attention', 'sliding_attention'])).nullish();

function checkLength(types: string[] | null | undefined, layers: number): void {
  if (types && types.length !== layers) throw new InputError('"layer_types" does not have one entry for each layer.');
}

/** From `layer_types` where the config has it, otherwise by the family's own rule. */
export function reachOf(
  types: z.infer<typeof layerTypes>,
  layers: number,
  isLocal: (layer: number) => boolean,
): Reach[] {
  checkLength(types, layers);
  return range(layers).map((layer) =>
    (types ? types[layer] === 'sliding_attention' : isLocal(layer)) ? 'local' : 'global',
  );
}

/** `model` with a mixer in each layer that does not attend, by `layer_types` or else by the family's own rule. */
export function withMixer(
  model: Architecture,
  mixer: Convolution | Recurrence,
  types: string[] | null | undefined,
  isAttention: (layer: number) => boolean,
): Architecture {
  checkLength(types, model.layers);
  const attends = range(model.layers).map((layer) =>
    types ? ['attention', 'full_attention'].includes(types[layer]) : isAttention(layer),
  );
  if (!attends.includes(false)) return model;
  if (!attends.includes(true)) throw new Unsupported('a model with attention in none of its layers is not supported.');
  if (mixer.kind !== 'convolution' && (mixer.heads % mixer.keyHeads !== 0 || !Number.isInteger(mixer.valueSize)))
    throw new InputError(
      `${mixer.heads} recurrent heads of size ${mixer.valueSize} in ${mixer.keyHeads} groups do not fit together.`,
    );
  return { ...model, mixer, attends, rotated: model.rotated.map((isRotated, layer) => isRotated && attends[layer]) };
}

function activationOf(name: string): Architecture['activation'] {
  if (name === 'silu' || name === 'swish') return 'silu';
  if (name === 'gelu_new' || name === 'gelu_pytorch_tanh') return 'gelu-tanh';
  throw new Unsupported(`the activation "${name}" is not supported.`);
}

const modules: Partial<Record<WeightRole, string>> = {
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

/** Llama's tensor names with a family's own on top; `#` is the layer's number. Parts under one name share its tensor. */
export function namedLike(changes: Partial<Record<WeightRole, string>>): Architecture['source'] {
  return (part, layer): TensorSource => {
    const name = `${changes[part] ?? modules[part]}`;
    const sharing = Object.keys(changes).filter((other) => changes[other as WeightRole] === name) as Projection[];
    return { module: name.replace('#', `${layer}`), fused: sharing.length > 1 ? sharing : undefined };
  };
}

/** The reach and window of a family whose layers all slide, if its config has a window at all. */
export function slidingThroughout(
  window: number | null,
  layers: number,
  types?: z.infer<typeof layerTypes>,
): Pick<Architecture, 'reach' | 'slidingWindow'> {
  return { reach: reachOf(types, layers, () => window !== null), slidingWindow: window ?? Number.POSITIVE_INFINITY };
}

export function describeLlama(family: string, config: LlamaConfig): Architecture {
  const heads = config.num_attention_heads;
  const kvHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? config.hidden_size / heads;
  if (heads % kvHeads !== 0 || headSize % 2 !== 0) {
    throw new InputError(`${heads} heads of size ${headSize} over ${kvHeads} key-value heads do not fit together.`);
  }
  const rope = { partial_rotary_factor: config.partial_rotary_factor, ...ropeIn(config) };
  rope.original_max_position_embeddings =
    config.original_max_position_embeddings ?? rope.original_max_position_embeddings;
  const rotary = rotaryOf(rope, config.rope_theta, headSize, config.max_position_embeddings);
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
    window: Math.max(config.max_position_embeddings, rotary.window ?? 0),
    norm: { kind: 'rms', epsilon: config.rms_norm_eps, offset: 0 },
    normsAt: ['before'],
    queryKeyNorm: 'none',
    attends: range(config.num_hidden_layers).map(() => true),
    biased: [...attention, ...mlp],
    mlp: 'gated',
    activation: activationOf(config.hidden_act),
    embeddingScale: 1,
    attentionScale: headSize ** -0.5,
    residualScale: 1,
    logitDivisor: 1,
    learnedPositions: false,
    rotary: { global: rotary, local: rotary },
    rotated: range(config.num_hidden_layers).map(() => true),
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
