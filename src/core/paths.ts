import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

const platform = envPaths('backfire', { suffix: '' });

/** Saved episodes, the library and the user's settings. */
export function homeFolder(): string {
  return resolve(process.env.BACKFIRE_HOME || platform.data);
}

/** What can be made again, such as the hashes of a model's files. */
export function cacheFolder(...parts: string[]): string {
  return join(resolve(process.env.BACKFIRE_CACHE || platform.cache), ...parts);
}
