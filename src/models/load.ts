import { availableParallelism } from 'node:os';
import { MB } from '../core/limits.ts';
import { resolveCheckpoint } from '../engine/checkpoint/resolve.ts';
import { Engine } from '../engine/client.ts';
import { chooseDevice, type DeviceChoice } from '../engine/devices/choose.ts';
import { readArchitecture } from '../engine/families/index.ts';
import { cacheBytesFor, checkFits } from '../engine/memory.ts';
import type { OnProgress } from '../engine/protocol.ts';
import { LocalModel } from './local.ts';

export type { DeviceChoice } from '../engine/devices/choose.ts';
export { AGREEMENT, type Progress } from '../engine/protocol.ts';

export interface LoadOptions {
  device?: DeviceChoice;
  threads?: number;
  /** How many tokens the key-value cache should hold, memory allowing. */
  cacheTokens?: number;
  /** The cache's limit in megabytes, in place of `cacheTokens`. */
  cacheMb?: number;
  onProgress?: OnProgress;
  /** Hears each of the model's `notices` once. */
  onNotice?(notice: string): void;
  signal?: AbortSignal;
}

/** Left to itself, ONNX Runtime counts the machine's cores, not those that this process may use. */
export function defaultThreads(): number {
  return Math.min(availableParallelism(), Number(process.env.SLURM_CPUS_PER_TASK) || 16);
}

/** Loads a Hugging Face id, with an optional `@revision`, or a folder. */
export async function loadLocalModel(name: string, options: LoadOptions = {}): Promise<LocalModel> {
  const { onProgress, signal, cacheMb, cacheTokens = 4096, threads = defaultThreads() } = options;
  const engine = new Engine();
  try {
    const device = await chooseDevice(options.device ?? 'auto', threads);
    const checkpoint = await resolveCheckpoint(name, onProgress);
    const { folder, adapter, revision } = checkpoint;
    const architecture = readArchitecture(folder);
    checkFits(architecture);
    const cacheBytes = cacheMb === undefined ? cacheBytesFor(architecture, cacheTokens) : cacheMb * MB;
    const [, tokenizer] = await Promise.all([
      engine.load({ folder, adapter, revision, device, threads, cacheBytes }, { onProgress, signal }),
      import('./text/tokenizer.ts').then(
        ({ ModelTokenizer }) => new ModelTokenizer(name, adapter ? [adapter, folder] : [folder]),
      ),
    ]);
    return new LocalModel(
      { model: checkpoint.name, revision, device },
      architecture,
      tokenizer,
      engine,
      options.onNotice,
    );
  } catch (error) {
    engine.close();
    throw error;
  }
}
