import { join } from 'node:path';
import { z } from 'zod';
import { commandLine } from '../../core/command.ts';
import { InputError, withPlace } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import { shellQuoted } from '../../core/text.ts';
import { type Architecture, type Family, Unsupported } from './architecture.ts';
import { gemma2 } from './gemma2.ts';
import { gemma3, gemma3Text } from './gemma3.ts';
import { gemma4, gemma4Text } from './gemma4.ts';
import { gpt2 } from './gpt2.ts';
import { granite3, granite4 } from './granite.ts';
import { lfm2 } from './lfm2.ts';
import { llama } from './llama.ts';
import { ministral, ministral3, mistral, mistral3 } from './mistral.ts';
import { olmo2, olmo3 } from './olmo.ts';
import { phi3 } from './phi3.ts';
import { qwen2, qwen3 } from './qwen.ts';
import { qwen35, qwen35Text } from './qwen3-5.ts';
import { smollm3 } from './smollm3.ts';

export const families: Family[] = [
  llama,
  smollm3,
  mistral,
  ministral,
  ministral3,
  mistral3,
  qwen2,
  qwen3,
  qwen35Text,
  qwen35,
  lfm2,
  phi3,
  granite3,
  granite4,
  olmo2,
  olmo3,
  gemma2,
  gemma3Text,
  gemma3,
  gemma4Text,
  gemma4,
  gpt2,
];

const absent = z.null('this setting is not supported').optional();

/** What transformers obeys in the config of any family, and in that of its text part. */
const commonSchema = z.looseObject({
  dtype: z.string().nullish(),
  torch_dtype: z.string().nullish(),
  per_layer_config: z.record(z.string(), z.unknown()).nullish(),
  is_causal: z.literal(true, 'a model that attends to later tokens gives no probability for a continuation').optional(),
  transformers_weights: absent,
  configuration_files: absent,
});

const configSchema = commonSchema.extend({
  text_config: commonSchema.nullish(),
  model_type: z.string(),
  architectures: z.array(z.string()).nullish(),
  quantization_config: z.looseObject({ quant_method: z.string().nullish() }).nullish(),
  auto_map: z.record(z.string(), z.unknown()).nullish(),
});
type Config = z.infer<typeof configSchema>;

/** How a config gives its number of experts. */
const EXPERTS = /"(num_experts|num_local_experts|n_routed_experts)":[1-9]/;

function familyOf(config: Config): Family {
  const family = families.find(({ name }) => name === config.model_type);
  if (family) return family;
  if (EXPERTS.test(JSON.stringify(config)))
    throw new Unsupported(`a "${config.model_type}" model is a mixture of experts, which is not supported.`);
  const known = families.map(({ name }) => name).join(', ');
  throw new Unsupported(`the model family "${config.model_type}" is not supported (supported: ${known}).`);
}

function describe(config: Config): Architecture {
  const family = familyOf(config);
  if (config.quantization_config) {
    const method = config.quantization_config.quant_method ?? 'by its "quantization_config"';
    throw new Unsupported(`this checkpoint is quantized (${method}), which is not supported; use the unquantized one.`);
  }
  const layerSettings = { ...config.per_layer_config, ...config.text_config?.per_layer_config };
  if (Object.keys(layerSettings).length > 0 && !family.hasLayerSettings)
    throw new Unsupported('layers with settings of their own ("per_layer_config") are not supported.');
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
  const dtype = config.dtype ?? config.torch_dtype ?? config.text_config?.dtype;
  const bytesPerWeight = dtype?.endsWith('float16') ? 2 : 4;
  return withPlace(path, () => {
    try {
      return { ...describe(config), bytesPerWeight };
    } catch (error) {
      throw error instanceof Unsupported ? new InputError(`${error.message}\n${throughAServer(name)}`) : error;
    }
  });
}
