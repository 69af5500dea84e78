/** Any model by its name. What is heavy is imported only for the kind that is asked for. */
import { InputError } from '../core/errors.ts';
import type { LoadOptions } from './load.ts';
import type { LocalModel } from './local.ts';
import type { Model } from './model.ts';
import { isRemote, loadRemoteModel, type RemoteOptions } from './remote/load.ts';

export async function loadLocal(name: string, options: LoadOptions = {}): Promise<LocalModel> {
  if (isRemote(name)) throw new InputError(`${name} cannot score a given text, which this needs. Use a local model.`);
  return (await import('./load.ts')).loadLocalModel(name, options);
}

export function loadModel(name: string, options: LoadOptions & RemoteOptions = {}): Promise<Model> {
  return isRemote(name) ? loadRemoteModel(name, options) : loadLocal(name, options);
}
