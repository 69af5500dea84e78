import { join } from 'node:path';
import { z } from 'zod';
import { at, InputError } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import type { Architecture, Family } from './architecture.ts';
import { gemma3 } from './gemma3.ts';
import { gpt2 } from './gpt2.ts';
import { llama } from './llama.ts';
import { olmo2 } from './olmo2.ts';
import { qwen2, qwen3 } from './qwen.ts';

export const families: Family[] = [llama, qwen2, qwen3, olmo2, gemma3, gpt2];

const configSchema = z.looseObject({
  model_type: z.string(),
  architectures: z.array(z.string()).nullish(),
  quantization_config: z.null('quantized checkpoints are not supported; use the unquantized one').optional(),
  auto_map: z.null('a checkpoint that brings its own code is not supported').optional(),
});

export function readArchitecture(folder: string): Architecture {
  const path = join(folder, 'config.json');
  const config = readJson(path, 'config', configSchema);
  return at(path, () => {
    const family = families.find(({ name }) => name === config.model_type);
    if (!family) {
      const known = families.map(({ name }) => name).join(', ');
      throw new InputError(`the model family "${config.model_type}" is not supported (supported: ${known}).`);
    }
    const otherHead = config.architectures?.find((name) => /For(?!CausalLM)[A-Z]/.test(name));
    if (otherHead) throw new InputError(`${otherHead} is not a causal language model.`);
    return family.describe(config);
  });
}
