/** The settings of a PEFT LoRA adapter. */
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import { ADAPTER_CONFIG, weightFiles } from './layout.ts';

const off = z
  .unknown()
  .refine(
    (value) => !value || (typeof value === 'object' && Object.keys(value).length === 0),
    'this adapter setting is not supported; merge the adapter with PEFT and load the result',
  )
  .optional();

const adapterSchema = z.object({
  peft_type: z.literal('LORA', 'only LoRA adapters are supported'),
  base_model_name_or_path: z.string().nullish(),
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
  use_bdlora: off,
  arrow_config: off,
  kasa_config: off,
  monteclora_config: off,
  target_parameters: off,
  trainable_token_indices: off,
});
export type AdapterConfig = z.infer<typeof adapterSchema>;

export function readAdapterConfig(folder: string): AdapterConfig {
  return readJson(join(folder, ADAPTER_CONFIG), 'config', adapterSchema);
}

/** The model that an adapter goes over, unless its own folder holds one. As in transformers, no Hub repository's is used. */
export function baseNamedBy(folder: string, isOnHub: boolean): { name: string; revision?: string | null } | undefined {
  if (!isOnHub && weightFiles(folder, 'base').length > 0) return undefined;
  const { base_model_name_or_path: name, revision } = readAdapterConfig(folder);
  if (!name) throw new InputError(`${join(folder, ADAPTER_CONFIG)} names no base model in "base_model_name_or_path".`);
  return { name, revision };
}

export function adapterScale({ lora_alpha: alpha, r: rank, use_rslora: stabilized }: AdapterConfig): number {
  return alpha / (stabilized ? Math.sqrt(rank) : rank);
}
