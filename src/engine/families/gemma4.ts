import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { range } from '../../core/lists.ts';
import { type Architecture, type Family, type HeadShape, Unsupported } from './architecture.ts';
import { describeGemma, gemmaNorms, gemmaSchema } from './gemma2.ts';
import { depth, namedLike, size } from './llama.ts';
import { textPartOf } from './multimodal.ts';
import { partialRopeSchema, positive, ropeSchema, rotaryOf } from './rope.ts';

const headSize = size.max(4096).multipleOf(2);

const textSchema = gemmaSchema.extend({
  num_hidden_layers: depth.default(30),
  vocab_size: size.default(262_144),
  max_position_embeddings: size.default(131_072),
  sliding_window: size.default(512),
  final_logit_softcapping: positive.nullable().default(null),
  attn_logit_softcapping: z.null('Gemma 4 has no soft-capped attention').default(null),
  // Under "vision", only an image's tokens see later ones.
  use_bidirectional_attention: z.literal('vision', 'bidirectional attention is not supported').nullish(),
  rope_parameters: z
    .strictObject({
      full_attention: z.union([partialRopeSchema.extend({ rope_type: z.literal('proportional') }), ropeSchema]),
      sliding_attention: ropeSchema,
    })
    .nullish(),
  global_head_dim: headSize.default(512),
  num_global_key_value_heads: size.nullish(),
  // transformers 5 saves the two above in this form, by the layer's number.
  per_layer_config: z
    .record(z.string(), z.strictObject({ head_dim: headSize.optional(), num_key_value_heads: size.optional() }))
    .nullish(),
  attention_k_eq_v: z.boolean().default(false),
  num_kv_shared_layers: z.int().nonnegative().default(0),
  use_double_wide_mlp: z.boolean().default(false),
  hidden_size_per_layer_input: z.int().nonnegative().default(256),
  enable_moe_block: z.boolean().default(false),
});
type TextConfig = z.infer<typeof textSchema>;

const USUAL_GLOBAL_ROPE = { rope_type: 'proportional', partial_rotary_factor: 0.25 };

function globalHeadsOf(config: TextConfig, { reach, kvHeads, headSize }: Architecture): HeadShape {
  if (config.per_layer_config === undefined) {
    const ownCount = config.attention_k_eq_v ? config.num_global_key_value_heads : undefined;
    return { kvHeads: ownCount ?? kvHeads, headSize: config.global_head_dim };
  }
  const shapes: HeadShape[] = reach.map(() => ({ kvHeads, headSize }));
  for (const [layer, own] of Object.entries(config.per_layer_config ?? {}))
    shapes[Number(layer)] = { kvHeads: own.num_key_value_heads ?? kvHeads, headSize: own.head_dim ?? headSize };
  const byReach = { global: shapes[reach.length - 1], local: { kvHeads, headSize } };
  if (!shapes.every((shape, layer) => isDeepStrictEqual(shape, byReach[reach[layer]])))
    throw new Unsupported('"per_layer_config" may only give all the layers of full attention the same heads.');
  return byReach.global;
}

function sharingOf(config: TextConfig, { layers, reach, intermediate }: Architecture): Architecture['sharing'] {
  const fromLayer = layers - config.num_kv_shared_layers;
  if (!reach.every((kind) => reach.indexOf(kind) < fromLayer))
    throw new InputError('"num_kv_shared_layers" leaves some layer with no earlier one to share with.');
  return { fromLayer, intermediate: config.use_double_wide_mlp ? 2 * intermediate : intermediate };
}

const source = namedLike({
  ...gemmaNorms,
  'layer-embedding': 'embed_tokens_per_layer',
  'to-layers': 'per_layer_model_projection',
  'to-layers-norm': 'per_layer_projection_norm',
  'layer-gate': 'layers.#.per_layer_input_gate',
  'layer-output': 'layers.#.per_layer_projection',
  'layer-after': 'layers.#.post_per_layer_input_norm',
  'layer-gain': 'layers.#.layer_scalar',
});

export const gemma4Text: Family = {
  name: 'gemma4_text',
  hasLayerSettings: true,
  describe(json) {
    const config = validate(textSchema, json);
    if (config.enable_moe_block) throw new Unsupported('a mixture of experts is not supported.');
    const asGemma2 = { ...config, rope_parameters: undefined, use_bidirectional_attention: undefined };
    const base = describeGemma('gemma4_text', asGemma2, 6);
    // As in transformers, the last layer sees the whole sequence whatever the config says.
    base.reach[base.layers - 1] = 'global';
    const globalHeads = { ...globalHeadsOf(config, base), keysAreValues: config.attention_k_eq_v };
    const ropes = config.rope_parameters;
    // The released checkpoints store these for the layers that share another's, too.
    const unused = range(config.num_kv_shared_layers).map(
      (back) => new RegExp(`^layers\\.${base.layers - 1 - back}\\.self_attn\\.[kv]_(proj|norm)\\.`),
    );
    return {
      ...base,
      norm: { ...base.norm, offset: 0 },
      queryKeyNorm: 'head',
      valueNorm: true,
      attentionScale: 1,
      globalHeads,
      sharing: sharingOf(config, base),
      layerEmbedding: config.hidden_size_per_layer_input,
      layerGain: true,
      rotary: {
        global: rotaryOf(ropes?.full_attention ?? USUAL_GLOBAL_ROPE, 1_000_000, globalHeads.headSize, base.window),
        local: rotaryOf(ropes?.sliding_attention ?? {}, 10_000, base.headSize, base.window),
      },
      unusedTensors: unused,
      source,
    };
  },
};

export const gemma4: Family = {
  ...textPartOf('gemma4', /^(vision_tower|audio_tower|embed_vision|embed_audio)\./, gemma4Text.describe),
  hasLayerSettings: true,
};
