/** Phi-3, Phi-3.5 and Phi-4. */
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike, size, slidingThroughout } from './llama.ts';
import { partialRopeSchema, positive, type Rope, ropeIn } from './rope.ts';

const phiSchema = llamaSchema.extend({
  max_position_embeddings: size.default(4096),
  original_max_position_embeddings: size.default(4096),
  rms_norm_eps: positive.default(1e-5),
  partial_rotary_factor: positive.max(1).nullish(),
  rope_scaling: partialRopeSchema.nullish(),
  rope_parameters: partialRopeSchema.nullish(),
  sliding_window: size.nullable().default(null),
});

/** Early configs call LongRoPE "su" or "yarn". */
function renamed(rope: Rope): Rope {
  return ['su', 'yarn'].includes(`${rope.rope_type ?? rope.type}`) ? { ...rope, rope_type: 'longrope' } : rope;
}

export const phi3: Family = {
  name: 'phi3',
  ownCode: 'modeling_phi3.Phi3ForCausalLM',
  describe(json) {
    const config = validate(phiSchema, json);
    return {
      ...describeLlama('phi3', { ...config, rope_scaling: renamed(ropeIn(config)) }),
      ...slidingThroughout(config.sliding_window, config.num_hidden_layers),
      source: namedLike({
        query: 'layers.#.self_attn.qkv_proj',
        key: 'layers.#.self_attn.qkv_proj',
        value: 'layers.#.self_attn.qkv_proj',
        gate: 'layers.#.mlp.gate_up_proj',
        up: 'layers.#.mlp.gate_up_proj',
      }),
    };
  },
};
