import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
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

/** As many links in a row as Linux follows. */
const LINK_LIMIT = 40;

/** Where a path leads, through any links, whether or not anything is there yet. */
export function realPath(path: string, linksLeft = LINK_LIMIT): string {
  if (existsSync(path)) return isStream(path) ? resolve(path) : realpathSync.native(path);
  if (path === dirname(path)) return resolve(path);
  const place = join(realPath(dirname(path), linksLeft), basename(path));
  if (linksLeft === 0 || !isLink(place)) return place;
  return realPath(resolve(dirname(place), readlinkSync(place)), linksLeft - 1);
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** A pipe or a device, such as /dev/null. */
export function isStream(path: string): boolean {
  return existsSync(path) && !statSync(path).isFile() && !statSync(path).isDirectory();
}

export function isSameFile(a: string, b: string): boolean {
  if (!existsSync(a) || !existsSync(b) || isStream(a)) return false;
  const [first, second] = [a, b].map((path) => statSync(path, { bigint: true }));
  return first.dev === second.dev && first.ino === second.ino;
}
