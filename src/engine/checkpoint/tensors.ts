import { join } from 'node:path';
import { weightFiles } from './layout.ts';
import { listSafetensors } from './safetensors.ts';
import type { TensorEntry } from './tensor.ts';
import { listTorchFile } from './torch.ts';

/** Every tensor of a folder, under its name less the wrappers that differ from one saver to another. */
export async function listTensors(folder: string): Promise<Map<string, TensorEntry>> {
  const tensors = new Map<string, TensorEntry>();
  for (const file of weightFiles(folder)) {
    const path = join(folder, file);
    for (const [name, entry] of file.endsWith('.safetensors') ? listSafetensors(path) : await listTorchFile(path)) {
      tensors.set(name.replace(/^(base_model\.model\.)?(model\.|transformer\.)?/, ''), entry);
    }
  }
  return tensors;
}
