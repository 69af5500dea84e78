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

export function hubCacheFolder(): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE } = process.env;
  return HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(hubHome(), 'hub');
}

export function hubHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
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
