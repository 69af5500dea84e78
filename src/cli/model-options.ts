/** The options that say which model runs, and where. */
import { type Command, Option } from 'commander';
import { DEFAULT_MODEL } from '../core/settings.ts';
import type { LoadOptions, Progress } from '../models/load.ts';
import type { LocalModel } from '../models/local.ts';
import { describeLoading } from '../report/progress.ts';
import { ProgressLine, tell } from './output.ts';
import { whole } from './values.ts';

export interface ModelOptions extends Pick<LoadOptions, 'device' | 'threads' | 'cacheMb'> {
  model?: string;
}

export function withDeviceOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--device <name>', 'where a local model runs (default: auto)').choices([
        'auto',
        'cpu',
        'webgpu',
        'cuda',
      ]),
    )
    .option('--threads <n>', 'CPU threads (default: all, up to 16)', whole(1, 1024))
    .option('--cache-mb <n>', "the key-value cache's limit in megabytes", whole(1, 2 ** 20));
}

export function withModelOptions(command: Command, what = 'a Hugging Face id[@revision] or a folder'): Command {
  return withDeviceOptions(command.option('--model <name>', `${what} (default: ${DEFAULT_MODEL})`));
}

/** As `model@revision`. It downloads the model if need be, and does not load it. */
export async function identify(name: string): Promise<string> {
  const { resolveCheckpoint } = await import('../engine/checkpoint/resolve.ts');
  const found = await withProgress((onProgress) => resolveCheckpoint(name, onProgress));
  return `${found.name}@${found.revision}`;
}

function withProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  const line = new ProgressLine();
  return work((progress) => line.update(describeLoading(progress), progress.done / progress.total)).finally(() =>
    line.clear(),
  );
}

export const loadModel = loadLocal;

export async function loadLocal(name: string, options: LoadOptions): Promise<LocalModel> {
  return (await import('../models/load.ts')).loadLocalModel(name, options);
}

/** Loads with progress on standard error, and says which device was taken. */
export async function loadAloud(name: string | undefined, options: LoadOptions): Promise<LocalModel> {
  const model = await withProgress((onProgress) => loadModel(name ?? DEFAULT_MODEL, { ...options, onProgress }));
  tell(`${model.info.model} in float32 on ${model.info.device}`);
  return model;
}
