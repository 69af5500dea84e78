import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Family } from './architecture.ts';
import { describeLlama, llamaSchema, namedLike } from './llama.ts';

const olmoSchema = llamaSchema.extend({ rms_norm_eps: z.number().positive().default(1e-5) });

export const olmo2: Family = {
  name: 'olmo2',
  describe: (config) => ({
    ...describeLlama('olmo2', validate(olmoSchema, config)),
    normsAt: ['after'],
    queryKeyNorm: 'projection',
    source: namedLike({
      'attention-after': 'layers.#.post_attention_layernorm',
      'mlp-after': 'layers.#.post_feedforward_layernorm',
    }),
  }),
};
