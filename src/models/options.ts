/** The options that say where and how a model runs. */
import { choiceOption, nonNegative, type OptionValues, option, wholeNumber } from '../core/options.ts';

export const deviceOptions = {
  device: choiceOption('name', 'where a local model runs (default: auto)', ['auto', 'cpu', 'webgpu', 'cuda']),
  threads: option('n', 'CPU threads (default: all, up to 16)', wholeNumber(1, 1024)),
  cacheMb: option('n', "the key-value cache's limit in megabytes", wholeNumber(1, 2 ** 20)),
};
export type DeviceFlags = OptionValues<typeof deviceOptions>;

export const remoteOptions = {
  baseUrl: option('url', 'a server of your own, such as http://127.0.0.1:8080/v1', String),
  concurrency: option('n', 'requests at once in a batch (default: 4)', wholeNumber(1, 256)),
  timeout: option('seconds', 'for each request (default: 120)', wholeNumber(1, 86_400)),
  retries: option('n', 'after a failure of the transport (default: 4)', wholeNumber(0, 20)),
  maxTokens: option('n', 'room for a thought; through a chat API, for the thought and the reply', wholeNumber(1, 1e6)),
  maxCalls: option('n', 'stop after so many requests that run the model', wholeNumber(0, 1e9)),
  maxCost: option('amount', 'stop when this much is spent', nonNegative),
  priceIn: option('amount', 'your price for a million input tokens', nonNegative),
  priceOut: option('amount', 'your price for a million output tokens', nonNegative),
};
export type RemoteFlags = OptionValues<typeof remoteOptions>;
