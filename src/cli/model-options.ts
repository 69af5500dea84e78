/** The options that say which model runs, and where. */

import type { Command } from 'commander';
import { describeEngine, isServed, type ModelInfo } from '../core/events.ts';
import { dashed } from '../core/options.ts';
import { DEFAULT_MODEL } from '../core/settings.ts';
import { type Backend, backendOf, backends } from '../models/backends.ts';
import type { LoadOptions, Progress } from '../models/load.ts';
import type { Model } from '../models/model.ts';
import { type DeviceFlags, deviceOptions, type RemoteFlags, remoteOptions } from '../models/options.ts';
import type { RemoteOptions } from '../models/remote/connection.ts';
import { Meter } from '../models/remote/meter.ts';
import { describeLoading } from '../report/progress.ts';
import type { Invocation } from '../store/invocation.ts';
import { withOptions } from './flags.ts';
import { ProgressLine, tell } from './output.ts';

export type ModelFlags = DeviceFlags & RemoteFlags & { model?: string };

const namesOf = (some: Backend[]): string => some.map(({ prefix }) => `${prefix}:NAME`).join(', ');
export const SERVERS = namesOf(backends);
export const SCORING_SERVERS = namesOf(backends.filter(({ can }) => can.score));

export function withModelOptions(
  command: Command,
  what = `a Hugging Face id[@revision], a folder, or ${SCORING_SERVERS}`,
  usual = DEFAULT_MODEL,
): Command {
  return withOptions(command.option('--model <name>', `${what} (default: ${usual})`), deviceOptions);
}

export function withRemoteOptions(command: Command): Command {
  return withOptions(command.optionsGroup('Hosted and served models:'), remoteOptions);
}

/** A query, or a key of the environment anywhere in it, must not reach a record or the screen. */
function mayHoldKey(url: string): boolean {
  const keys = Object.entries(process.env).flatMap(([name, key = '']) => (name.endsWith('_API_KEY') ? key.trim() : []));
  return /[?#@]|\/[\w-]{32}/.test(url) || keys.some((key) => key.length >= 8 && url.includes(key));
}

/** The flags with which another command reaches the same model in the same way. */
export function modelFlagsIn(options: ModelFlags): Invocation['flags'] {
  const flags: Invocation['flags'] = {};
  for (const [key, value] of Object.entries(options)) {
    if (value !== undefined && (key in deviceOptions || key in remoteOptions)) flags[dashed(key)] = value;
  }
  if (options.baseUrl && mayHoldKey(options.baseUrl)) flags['base-url'] = null;
  return flags;
}

/** One meter serves all of a command's models. What it counted is told as the command ends. */
export function meterFor(caps: RemoteFlags): Meter {
  const meter = new Meter(caps);
  process.on('exit', () => meter.calls > 0 && tell(meter.describe()));
  return meter;
}

/** It downloads the model if need be, and does not load it. */
export function identify(name: string, options: ModelFlags): Promise<ModelInfo> {
  return withProgress((onProgress) => backendOf(name).identify(name, { ...options, onProgress }));
}

export function withProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  const line = new ProgressLine();
  return work((progress) => line.update(describeLoading(progress), progress.done / progress.total)).finally(() =>
    line.clear(),
  );
}

/** Loads with progress on standard error, and says which device was taken. */
export async function loadWithProgress<Loaded extends Model>(
  load: (name: string, options: LoadOptions) => Promise<Loaded>,
  name: string | undefined,
  options: LoadOptions & RemoteOptions,
): Promise<Loaded> {
  const model = await withProgress((onProgress) =>
    load(name ?? DEFAULT_MODEL, { ...options, onProgress, onNotice: tell }),
  );
  const { info, can } = model;
  tell(`${info.model} ${isServed(info) ? 'on' : 'in'} ${describeEngine(info)}`);
  if (!can.score) tell('It writes replies only: no scores, and no constraint on its decoder.');
  return model;
}
