/** Downloads the files of a checkpoint that Backfire reads, and no others. */
import { existsSync, linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { writeWhole } from '../../core/files.ts';
import { sum } from '../../core/lists.ts';
import { ADAPTER_CONFIG, adapterSmallFiles, filesOfEntry, smallFiles, weightEntries } from '../checkpoint/layout.ts';
import type { OnProgress } from '../protocol.ts';
import { listRepo, type RemoteFile } from './api.ts';
import { hubCacheFolder, repoFolder, type Snapshot } from './cache.ts';
import { downloadBlob } from './download.ts';

/** `vet` sees the folder once config.json is there, and can refuse the model before its weights come. */
export async function downloadSnapshot(
  repo: string,
  revision: string,
  onProgress: OnProgress,
  vet: (folder: string) => void,
): Promise<Snapshot> {
  const { commit, files } = await listRepo(repo, revision);
  const root = repoFolder(repo);
  const folder = join(root, 'snapshots', commit);
  const has = (name: string): boolean => files.some(({ path }) => path === name);

  function remote(name: string): RemoteFile {
    const file = files.find(({ path }) => path === name);
    if (file) return file;
    throw new InputError(`${repo} is not a checkpoint that Backfire can load: it has no ${name}.`);
  }

  async function bring(names: string[]): Promise<void> {
    const wanted = names.map(remote).filter(({ path }) => !existsSync(join(folder, path)));
    const total = sum(wanted.map(({ size }) => size));
    let before = 0;
    for (const file of wanted) {
      const blob = join(root, 'blobs', file.hash);
      const onBytes = (done: number): void => onProgress({ stage: 'download', done: before + done, total });
      const lock = join(hubCacheFolder(), '.locks', basename(root), `${file.hash}.lock`);
      await downloadBlob({ repo, commit, file, blob, onBytes }, lock);
      mkdirSync(folder, { recursive: true });
      link(blob, folder, file.path);
      before += file.size;
    }
  }

  const part = has(ADAPTER_CONFIG) ? 'adapter' : 'base';
  const entry = weightEntries[part].find(has) ?? weightEntries[part][0];
  if (part === 'base') {
    await bring(['config.json']);
    vet(folder);
    remote('tokenizer.json');
  }
  // Weights come last, so that a snapshot with its weights is known to be whole.
  const settings = part === 'adapter' ? adapterSmallFiles : smallFiles;
  await bring([...settings.filter(has), ...(entry.endsWith('.json') ? [entry] : [])]);
  await bring(filesOfEntry(folder, entry));
  if (revision !== commit) writeWhole(join(root, 'refs', revision), commit);
  return { revision: commit, folder };
}

function link(blob: string, folder: string, name: string): void {
  const path = join(folder, name);
  try {
    // Windows lets only administrators make symbolic links.
    if (process.platform === 'win32') linkSync(blob, path);
    else symlinkSync(relative(folder, blob), path);
  } catch (error) {
    // Another process that waited for the same download may have linked it first.
    if (!existsSync(path)) throw error;
  }
}
