import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf, RunError } from '../core/errors.ts';
import { MB } from '../core/limits.ts';
import { resolveCheckpoint } from '../engine/checkpoint/resolve.ts';
import { withAdapter } from '../engine/checkpoint/weights.ts';
import { Engine } from '../engine/client.ts';
import { type DeviceChoice, devicesFor } from '../engine/devices/choose.ts';
import { gainsFromWidening, usualPlacement } from '../engine/devices/placement.ts';
import { readArchitecture } from '../engine/families/index.ts';
import { cacheBytesFor, checkFits } from '../engine/memory.ts';
import type { Device, OnProgress } from '../engine/protocol.ts';
import { LocalModel } from './local.ts';
import { threadsFor } from './threads.ts';

export type { DeviceChoice } from '../engine/devices/choose.ts';
export { AGREEMENT, type Progress } from '../engine/protocol.ts';

export interface LoadOptions {
  device?: DeviceChoice;
  threads?: number;
  /** How many tokens the key-value cache should hold, memory allowing. */
  cacheTokens?: number;
  /** The cache's limit in megabytes, in place of `cacheTokens`. */
  cacheMb?: number;
  /**
   * Whether thousands of passes will follow. On a CPU without Backfire's kernels, a small model is widened in memory at
   * once if so, and never if not. Where that is not known, it starts in its file and is widened after its first passes.
   */
  longRun?: boolean;
  /** Room for a thought. */
  maxTokens?: number;
  onProgress?: OnProgress;
  /** Hears each of the model's `notices` once. */
  onNotice?(notice: string): void;
  signal?: AbortSignal;
}

async function loadOn(device: Device, onTrial: boolean, name: string, options: LoadOptions): Promise<LocalModel> {
  const { onProgress, signal, cacheMb, cacheTokens = 4096 } = options;
  const threads = threadsFor(options.threads);
  const engine = new Engine();
  try {
    const checkpoint = await resolveCheckpoint(name, onProgress);
    const { folder, adapter, revision } = checkpoint;
    const base = readArchitecture(folder, name);
    const architecture = await withAdapter(base, adapter);
    checkFits(architecture);
    const cacheBytes = cacheMb === undefined ? cacheBytesFor(architecture, cacheTokens) : cacheMb * MB;
    const placement = usualPlacement(device, threads);
    const pays = options.longRun !== false && gainsFromWidening(placement, architecture);
    const widen = placement.widen || (pays && options.longRun === true);
    const settings = { ...placement, widen, widenLater: pays && !widen, folder, adapter, cacheBytes, onTrial };
    const [, tokenizer] = await Promise.all([
      engine.load(settings, { onProgress, signal }),
      import('./text/tokenizer.ts').then(
        ({ ModelTokenizer }) => new ModelTokenizer(adapter ? [adapter, folder] : [folder]),
      ),
    ]);
    if (
      architecture.vocabulary > base.vocabulary &&
      !tokenizer.has(base.vocabulary) &&
      !existsSync(join(`${adapter}`, 'tokenizer.json'))
    )
      throw new InputError(
        `${name} adds tokens to its base, and has no tokenizer.json that says which. Save its tokenizer there.`,
      );
    const info = { model: checkpoint.name, revision, device };
    return new LocalModel(info, architecture, tokenizer, engine, options);
  } catch (error) {
    engine.close();
    throw error;
  }
}

/** Under `auto`, a GPU that cannot load or run the model gives way to the next device, with a notice. */
export async function loadOnFirstOf(
  devices: AsyncIterable<Device>,
  name: string,
  options: LoadOptions,
): Promise<LocalModel> {
  const isAuto = (options.device ?? 'auto') === 'auto';
  const failures: string[] = [];
  for await (const device of devices) {
    const onTrial = isAuto && device !== 'cpu';
    try {
      const model = await loadOn(device, onTrial, name, options);
      for (const failure of failures) model.addNotice(`The model runs on ${device}, since it failed on ${failure}`);
      return model;
    } catch (error) {
      if (!onTrial || options.signal?.aborted) throw error;
      failures.push(`${device}: ${messageOf(error)}`);
    }
  }
  throw new RunError(`The model failed on ${failures.join(' It failed on ')}`);
}

/** Loads a Hugging Face id, with an optional `@revision`, or a folder. */
export async function loadLocalModel(name: string, options: LoadOptions = {}): Promise<LocalModel> {
  return loadOnFirstOf(devicesFor(options.device ?? 'auto', threadsFor(options.threads)), name, options);
}
