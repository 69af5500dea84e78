import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { Meter } from './meter.ts';
import { RemoteModel, type RemoteSettings } from './model.ts';

const vendors = {
  openai: { prefix: 'OPENAI', load: () => import('./openai.ts') },
  anthropic: { prefix: 'ANTHROPIC', load: () => import('./anthropic.ts') },
};

export interface RemoteOptions
  extends Partial<Pick<RemoteSettings, 'meter' | 'concurrency' | 'retries' | 'maxTokens'>> {
  baseUrl?: string;
  /** In seconds. */
  timeout?: number;
  /** Refused up front where the API has none. */
  temperature?: number;
}

export function isRemote(name: string): boolean {
  return Object.keys(vendors).some((vendor) => name.startsWith(`${vendor}:`));
}

export const remoteInfo = (model: string): ModelInfo => ({ model, revision: 'unversioned', device: 'remote' });

function checkUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('The base URL must start with http:// or https://.');
  if (url.username || url.password)
    throw new InputError('The base URL must hold no password. Give the key in the environment.');
}

/** `model` is `openai:NAME` or `anthropic:NAME`. No request is made until a reply is asked for. */
export async function loadRemoteModel(model: string, options: RemoteOptions = {}): Promise<RemoteModel> {
  const [, vendor, name] = /^(\w+):(.*)$/s.exec(model) as string[];
  const { prefix, load } = vendors[vendor as keyof typeof vendors];
  const key = process.env[`${prefix}_API_KEY`]?.trim() || undefined;
  const baseUrl = options.baseUrl ?? (process.env[`${prefix}_BASE_URL`] || undefined);
  if (!name) throw new InputError(`Name the model, as in ${vendor}:NAME.`);
  if (baseUrl) checkUrl(baseUrl);
  else if (!key)
    throw new InputError(
      `${model} needs ${prefix}_API_KEY in the environment, or --base-url for a server of your own.`,
    );
  if (key && /[^!-~]/.test(key))
    throw new InputError(`${prefix}_API_KEY holds a space or a character that no key has.`);
  const backend = (await load()).connect({ name, baseUrl, key });
  if (options.temperature && backend.lacks.includes('temperature'))
    throw new InputError(`${model} takes no temperature: its API has none.`);
  const { meter = new Meter(), concurrency = 4, timeout = 120, retries = 4, maxTokens } = options;
  const settings = { meter, concurrency, timeoutSeconds: timeout, retries, maxTokens, key };
  return new RemoteModel(remoteInfo(model), backend, settings);
}
