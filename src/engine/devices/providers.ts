/** What is installed for each device, found without loading any native code. */
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Device } from '../protocol.ts';

export const runtimeFolder = dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json'));

/** Why this installation cannot use a device at all, if it cannot. */
export function missingProvider(device: Device): string | undefined {
  const system = `${process.platform} ${process.arch}`;
  const binaries = join(runtimeFolder, 'bin', 'napi-v6', process.platform, process.arch);
  if (!existsSync(binaries)) return `ONNX Runtime has no build for ${system}`;
  if (device === 'webgpu' && system === 'linux arm64') return `ONNX Runtime has no WebGPU for ${system}`;
  if (device !== 'cuda' || existsSync(join(binaries, 'libonnxruntime_providers_cuda.so'))) return undefined;
  return system === 'linux x64'
    ? 'its provider is not installed ("backfire doctor --install-cuda" fetches it)'
    : 'ONNX Runtime has CUDA for Linux x64 only';
}

/** On Linux a GPU has a device file. Other systems do not tell this cheaply. */
export function mayHaveGpu(): boolean {
  if (process.platform !== 'linux') return true;
  const renders = existsSync('/dev/dri') && readdirSync('/dev/dri').some((name) => name.startsWith('renderD'));
  return renders || existsSync('/dev/nvidiactl') || existsSync('/dev/dxg');
}
