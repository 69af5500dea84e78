/** How large a checkpoint is, found without downloading it. */
import { sum } from '../../core/lists.ts';
import { readArchitecture } from '../families/index.ts';
import { cachedSnapshot } from '../hub/cache.ts';
import { parameterCount } from '../memory.ts';
import { isAdapter, smallFiles } from './layout.ts';
import { baseNamedBy } from './lora.ts';
import { parseHubName } from './resolve.ts';

/** For a model that is not here yet, parameters are guessed from its files at 16 bits each. */
export async function sizeOfCheckpoint(name: string): Promise<{ download: number; parameters: number }> {
  const hub = parseHubName(name);
  const folder = hub ? cachedSnapshot(hub.repo, hub.revision)?.folder : name;
  const base = folder && isAdapter(folder) ? baseNamedBy(folder, hub !== undefined) : undefined;
  if (base) return sizeOfCheckpoint(base.name);
  if (folder || !hub) return { download: 0, parameters: parameterCount(readArchitecture(folder ?? name, name)) };
  const { files } = await (await import('../hub/api.ts')).listRepo(hub.repo, hub.revision);
  const bytesOf = (wanted: (path: string) => boolean): number =>
    sum(files.filter(({ path }) => wanted(path)).map(({ size }) => size));
  const weights =
    bytesOf((path) => /^(adapter_)?model.*\.safetensors$/.test(path)) ||
    bytesOf((path) => /^pytorch_model.*\.bin$/.test(path));
  return { download: weights + bytesOf((path) => smallFiles.includes(path)), parameters: weights / 2 };
}
