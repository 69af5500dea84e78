/** The standard Hugging Face cache, laid out as Python's client lays it out. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { missingFiles } from '../checkpoint/layout.ts';

export interface Snapshot {
  /** The commit. */
  revision: string;
  folder: string;
}

export const COMMIT = /^[0-9a-f]{40}$/;

/** A path from the environment, with `~` and variables expanded as Python's client expands them. */
function pathIn(variable: string): string | undefined {
  return process.env[variable]
    ?.replace(/^~(?=$|[\\/])/, () => homedir())
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) => process.env[bare ?? braced] ?? whole);
}

function hubHome(): string {
  return pathIn('HF_HOME') || join(pathIn('XDG_CACHE_HOME') || join(homedir(), '.cache'), 'huggingface');
}

export function hubCacheFolder(): string {
  return pathIn('HF_HUB_CACHE') || pathIn('HUGGINGFACE_HUB_CACHE') || join(hubHome(), 'hub');
}

export function tokenPath(): string {
  return pathIn('HF_TOKEN_PATH') || join(hubHome(), 'token');
}

export function repoFolder(repo: string): string {
  return join(hubCacheFolder(), `models--${repo.replace('/', '--')}`);
}

/** A branch stays at the commit that it had when downloaded, so that scores do not change under a run. */
export function cachedSnapshot(repo: string, revision: string): Snapshot | undefined {
  const ref = join(repoFolder(repo), 'refs', revision);
  const commit = existsSync(ref) ? readFileSync(ref, 'utf8').trim() : revision;
  const folder = join(repoFolder(repo), 'snapshots', commit);
  return COMMIT.test(commit) && missingFiles(folder).length === 0 ? { revision: commit, folder } : undefined;
}
