/** One file into the cache: resumed where it stopped, and checked against its hash. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import { withLock } from '../../core/lock.ts';
import { getFile, type RemoteFile } from './api.ts';

const TRIES = 4;

export interface Download {
  repo: string;
  commit: string;
  file: RemoteFile;
  blob: string;
  onBytes(done: number): void;
}

async function matchesHash(path: string, { hash, size }: RemoteFile): Promise<boolean> {
  const digest = hash.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  await pipeline(createReadStream(path), digest);
  return digest.digest('hex') === hash;
}

async function fetchRest({ repo, commit, file, onBytes }: Download, part: string): Promise<void> {
  const had = statSync(part, { throwIfNoEntry: false })?.size;
  if (had !== undefined && had >= file.size) return;
  const response = await getFile(repo, commit, file.path, had ?? 0);
  const resumed = response.status === 206;
  const handle = await open(part, resumed ? 'a' : 'w');
  let done = resumed ? (had ?? 0) : 0;
  try {
    for await (const piece of response.body ?? []) {
      await handle.appendFile(piece);
      done += piece.length;
      onBytes(done);
    }
  } finally {
    await handle.close();
  }
  if (done < file.size) throw new RunError('the connection closed early');
}

export function downloadBlob(download: Download, lock: string): Promise<void> {
  const { repo, file, blob } = download;
  const part = `${blob}.incomplete`;
  return withLock(lock, async () => {
    mkdirSync(dirname(blob), { recursive: true });
    for (let attempt = 1; !existsSync(blob); attempt++) {
      try {
        await fetchRest(download, part);
        if (!(await matchesHash(part, file))) {
          rmSync(part);
          throw new RunError('what arrived does not match its hash, and was discarded');
        }
        renameSync(part, blob);
      } catch (error) {
        if (error instanceof InputError) throw error;
        if (attempt === TRIES) {
          throw new RunError(`Downloading ${file.path} of ${repo} failed: ${messageOf(error)}. Run again to resume.`);
        }
        await setTimeout(200 * attempt);
      }
    }
  });
}
