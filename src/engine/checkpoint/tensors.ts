import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type Part, weightFiles } from './layout.ts';
import { listSafetensors } from './safetensors.ts';
import type { TensorEntry } from './tensor.ts';
import { listTorchFile } from './torch.ts';

const WRAPPERS = /^(base_model\.model\.)?(model\.|transformer\.|language_model\.)*/;

/**
 * Every tensor of a folder, under its name less the wrappers that differ from one saver to another.
 * Paths are real ones, since ONNX Runtime follows no symbolic link out of a folder.
 */
export async function listTensors(folder: string, part: Part): Promise<Map<string, TensorEntry>> {
  const tensors = new Map<string, TensorEntry>();
  for (const file of weightFiles(folder, part)) {
    const path = join(folder, file);
    const real = realpathSync(path);
    for (const [name, entry] of file.endsWith('.safetensors') ? listSafetensors(path) : await listTorchFile(path)) {
      tensors.set(name.replace(WRAPPERS, ''), { ...entry, path: real });
    }
  }
  return tensors;
}
