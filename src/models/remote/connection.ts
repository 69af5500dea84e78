/** From `PREFIX:NAME`, the options and the environment to a server that can be asked. */
import { InputError } from '../../core/errors.ts';
import { Meter } from './meter.ts';
import { Transport } from './transport.ts';

export interface RemoteOptions {
  baseUrl?: string;
  meter?: Meter;
  concurrency?: number;
  /** In seconds. */
  timeout?: number;
  retries?: number;
  /** In place of the experiment's own limit on a reply and its thought. */
  maxTokens?: number;
  /** Refused up front where the API has none. */
  temperature?: number;
}

export const USUAL_CONCURRENCY = 4;

export interface Address {
  /** In capitals, it also begins the names of the variables for the key and the URL. */
  prefix: string;
  /** Where a server of one's own listens by default. A vendor's API has its URL in its client, and needs a key. */
  usualUrl?: string;
}

export interface Connection {
  /** As the user wrote it, and as the server knows it. */
  model: string;
  name: string;
  baseUrl?: string;
  key?: string;
  transport: Transport;
}

function checkUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('The base URL must start with http:// or https://.');
  if (url.username || url.password)
    throw new InputError('The base URL must hold no password. Give the key in the environment.');
}

export function connectionTo({ prefix, usualUrl }: Address, model: string, options: RemoteOptions): Connection {
  const name = model.slice(prefix.length + 1);
  const keyVariable = `${prefix.toUpperCase()}_API_KEY`;
  const key = process.env[keyVariable]?.trim() || undefined;
  const baseUrl = options.baseUrl ?? (process.env[`${prefix.toUpperCase()}_BASE_URL`] || usualUrl);
  if (!name) throw new InputError(`Name the model, as in ${prefix}:NAME.`);
  if (baseUrl) checkUrl(baseUrl);
  else if (!key)
    throw new InputError(`${model} needs ${keyVariable} in the environment, or --base-url for a server of your own.`);
  if (key && /[^!-~]/.test(key)) throw new InputError(`${keyVariable} holds a space or a character that no key has.`);
  const { meter = new Meter(), timeout = 120, retries = 4 } = options;
  return {
    model,
    name,
    baseUrl,
    key,
    transport: new Transport({ model, key, meter, timeoutSeconds: timeout, retries }),
  };
}
