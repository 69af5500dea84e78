/** What is installed for each device, found without loading any native code. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { unique } from '../../core/lists.ts';
import type { Device } from '../protocol.ts';

export const runtimeFolder = dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json'));

export const binariesFolder = join(runtimeFolder, 'bin', 'napi-v6', process.platform, process.arch);

export const CUDA_PROVIDER = 'libonnxruntime_providers_cuda.so';

/** ONNX Runtime itself says only that a library failed to load, so the system's own loader is asked which. */
function missingLibraries(library: string): string[] {
  const listing = spawnSync('ldd', [library], { encoding: 'utf8' }).stdout ?? '';
  return unique([...listing.matchAll(/(\S+) => not found/g)].map(([, name]) => name));
}

function missingForCuda(): string | undefined {
  const provider = join(binariesFolder, CUDA_PROVIDER);
  if (!existsSync(provider)) return 'its provider is not installed ("backfire doctor --install-cuda" fetches it)';
  const missing = missingLibraries(provider);
  if (missing.length === 0) return undefined;
  return `${missing.join(', ')} cannot be found. Install CUDA 13 and its driver, or add their folder to LD_LIBRARY_PATH`;
}

/** Why this installation cannot use a device at all, if it cannot. */
export function missingProvider(device: Device): string | undefined {
  const system = `${process.platform} ${process.arch}`;
  if (!existsSync(binariesFolder)) return `ONNX Runtime has no build for ${system}`;
  if (device === 'webgpu' && system === 'linux arm64') return `ONNX Runtime has no WebGPU for ${system}`;
  if (device !== 'cuda') return undefined;
  return system === 'linux x64' ? missingForCuda() : 'ONNX Runtime has CUDA for Linux x64 only';
}

/** On Linux a GPU has a device file. Other systems do not tell this cheaply. */
export function mayHaveGpu(): boolean {
  if (process.platform !== 'linux') return true;
  const renders = existsSync('/dev/dri') && readdirSync('/dev/dri').some((name) => name.startsWith('renderD'));
  return renders || existsSync('/dev/nvidiactl') || existsSync('/dev/dxg');
}
