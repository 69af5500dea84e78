/** A PEFT LoRA adapter, merged into its base's weights in float32. */
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import { ADAPTER_CONFIG } from './layout.ts';
import { readTensor, type TensorEntry } from './tensor.ts';

const off = z
  .unknown()
  .refine(
    (value) => !value || (typeof value === 'object' && Object.keys(value).length === 0),
    'this adapter setting is not supported; merge the adapter with PEFT and load the result',
  )
  .optional();

const adapterSchema = z.object({
  peft_type: z.literal('LORA', 'only LoRA adapters are supported'),
  base_model_name_or_path: z.string().min(1),
  revision: z.string().nullish(),
  r: z.int().positive(),
  lora_alpha: z.number(),
  use_rslora: z.boolean().default(false),
  // The other initialisations (PiSSA, OLoRA, LoftQ, CorDA) change the base's weights too.
  init_lora_weights: z
    .union([z.boolean(), z.enum(['gaussian', 'eva', 'orthogonal'])], 'this initialisation is not supported')
    .optional(),
  use_dora: off,
  rank_pattern: off,
  alpha_pattern: off,
  layer_replication: off,
  alora_invocation_tokens: off,
  use_qalora: off,
  target_parameters: off,
  trainable_token_indices: off,
});
export type AdapterConfig = z.infer<typeof adapterSchema>;

export function readAdapterConfig(folder: string): AdapterConfig {
  return readJson(join(folder, ADAPTER_CONFIG), 'config', adapterSchema);
}

/** Adds scale × B·A to a weight that is laid out input by output. */
export function addLowRank(weight: Float32Array, a: TensorEntry, b: TensorEntry, config: AdapterConfig): void {
  const [rank, inputs] = a.shape;
  const [outputs] = b.shape;
  if (rank !== config.r || b.shape[1] !== rank || inputs * outputs !== weight.length) {
    throw new InputError(`${a.path} does not fit its base model, ${config.base_model_name_or_path}.`);
  }
  const scale = config.lora_alpha / (config.use_rslora ? Math.sqrt(rank) : rank);
  const [down, up] = [readTensor(a), readTensor(b)];
  const column = new Float64Array(rank);
  for (let input = 0; input < inputs; input++) {
    for (let inner = 0; inner < rank; inner++) column[inner] = scale * down[inner * inputs + input];
    for (let output = 0; output < outputs; output++) {
      let change = 0;
      for (let inner = 0; inner < rank; inner++) change += column[inner] * up[output * rank + inner];
      weight[input * outputs + output] += change;
    }
  }
}
