/** What is installed for each device, found without loading any native code. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { InputError } from '../../core/errors.ts';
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

const PROCESSOR = '/proc/cpuinfo';

/** Each build of our kernels, the fastest first, with what Linux must list among the processor's flags. */
const KERNELS = {
  avx512: ['avx512f', 'avx512bw', 'avx512cd', 'avx512dq', 'avx512vl'],
  avx2: ['avx2', 'fma', 'f16c', 'bmi1', 'bmi2', 'movbe'],
};

/** The path of the kernels for this processor, if there are any. BACKFIRE_KERNELS asks for a slower build, or for none. */
export function kernelsHere(): string | undefined {
  const asked = process.env.BACKFIRE_KERNELS;
  if (asked && asked !== 'none' && !Object.hasOwn(KERNELS, asked))
    throw new InputError(`BACKFIRE_KERNELS is "${asked}", and must be avx512, avx2 or none.`);
  if (`${process.platform} ${process.arch}` !== 'linux x64' || !existsSync(PROCESSOR)) return undefined;
  const flags = /^flags.*/m.exec(readFileSync(PROCESSOR, 'utf8'))?.[0].split(' ') ?? [];
  for (const [name, needed] of Object.entries(KERNELS)) {
    if ((!asked || asked === name) && needed.every((flag) => flags.includes(flag)))
      return createRequire(import.meta.url).resolve(`#kernels/${name}`);
  }
  return undefined;
}
