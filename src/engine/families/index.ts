import { join } from 'node:path';
import { z } from 'zod';
import { commandLine } from '../../core/command.ts';
import { InputError, withPlace } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import { shellQuoted } from '../../core/text.ts';
import { type Architecture, type Family, Unsupported } from './architecture.ts';
import { gemma2 } from './gemma2.ts';
import { gemma3, gemma3Text } from './gemma3.ts';
import { gpt2 } from './gpt2.ts';
import { granite3, granite4 } from './granite.ts';
import { llama } from './llama.ts';
import { mistral } from './mistral.ts';
import { olmo2, olmo3 } from './olmo.ts';
import { phi3 } from './phi3.ts';
import { qwen2, qwen3 } from './qwen.ts';
import { smollm3 } from './smollm3.ts';

export const families: Family[] = [
  llama,
  smollm3,
  mistral,
  qwen2,
  qwen3,
  phi3,
  granite3,
  granite4,
  olmo2,
  olmo3,
  gemma2,
  gemma3Text,
  gemma3,
  gpt2,
];

const absent = z.null('this setting is not supported').optional();

/** What transformers obeys in the config of any family, and this engine does not. */
const unsupportedSchema = z.looseObject({
  is_causal: z.literal(true, 'a model that attends to later tokens gives no probability for a continuation').optional(),
  per_layer_config: z
    .union([z.null(), z.strictObject({})], 'layers with settings of their own are not supported')
    .optional(),
  transformers_weights: absent,
  configuration_files: absent,
});

const configSchema = unsupportedSchema.extend({
  text_config: unsupportedSchema.nullish(),
  model_type: z.string(),
  architectures: z.array(z.string()).nullish(),
  quantization_config: z.unknown().optional(),
  auto_map: z.record(z.string(), z.unknown()).nullish(),
  dtype: z.string().nullish(),
  torch_dtype: z.string().nullish(),
});
type Config = z.infer<typeof configSchema>;

/** What the configs of models with a recurrent state say, in a setting's name or in their layers' types. */
const RECURRENT = /mamba|rwkv|ssm_|linear_attention|linear_conv|recurrent|"conv"/;

function familyOf(config: Config): Family {
  const family = families.find(({ name }) => name === config.model_type);
  if (family) return family;
  if (RECURRENT.test(JSON.stringify(config))) {
    throw new Unsupported(
      `a "${config.model_type}" model has state-space or linear-attention layers, which cannot score many branches in one pass.`,
    );
  }
  const known = families.map(({ name }) => name).join(', ');
  throw new Unsupported(`the model family "${config.model_type}" is not supported (supported: ${known}).`);
}

function describe(config: Config): Architecture {
  const family = familyOf(config);
  if (config.quantization_config)
    throw new Unsupported('quantized checkpoints are not supported; use the unquantized one.');
  // A fine-tune names its base's code as "owner/base--module.Class".
  const code = `${config.auto_map?.AutoModelForCausalLM}`.split('--').at(-1);
  if (config.auto_map && code !== family.ownCode)
    throw new Unsupported('a checkpoint that brings its own code ("auto_map") is not supported.');
  const otherHead = config.architectures?.find((name) => /For(?!CausalLM|ConditionalGeneration)[A-Z]/.test(name));
  if (otherHead) throw new InputError(`${otherHead} is not a causal language model.`);
  return family.describe(config);
}

function throughAServer(name: string): string {
  return [
    'Run it through a server instead:',
    `  vllm serve ${shellQuoted(name)}`,
    `  ${commandLine([], { model: `vllm:${name}`, 'base-url': 'http://127.0.0.1:8000/v1' })}`,
  ].join('\n');
}

export interface StoredModel extends Architecture {
  /** As its config says. A checkpoint's tensors have the last word when they are read. */
  bytesPerWeight: number;
}

/** `name` is what the user calls the model. */
export function readArchitecture(folder: string, name: string = folder): StoredModel {
  const path = join(folder, 'config.json');
  const config = readJson(path, 'config', configSchema);
  const bytesPerWeight = (config.dtype ?? config.torch_dtype)?.endsWith('float16') ? 2 : 4;
  return withPlace(path, () => {
    try {
      return { ...describe(config), bytesPerWeight };
    } catch (error) {
      throw error instanceof Unsupported ? new InputError(`${error.message}\n${throughAServer(name)}`) : error;
    }
  });
}
