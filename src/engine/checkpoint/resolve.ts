/** From what the user names to folders on this machine. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, normalize, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { commandLine } from '../../core/command.ts';
import { InputError } from '../../core/errors.ts';
import { writeWhole } from '../../core/files.ts';
import { fingerprint } from '../../core/hash.ts';
import { unique } from '../../core/lists.ts';
import { cacheFolder } from '../../core/paths.ts';
import { shellQuoted } from '../../core/text.ts';
import { readArchitecture } from '../families/index.ts';
import { cachedSnapshot } from '../hub/cache.ts';
import { checkFits } from '../memory.ts';
import type { OnProgress } from '../protocol.ts';
import { adapterSmallFiles, isAdapter, missingFiles, smallFiles, weightFiles } from './layout.ts';
import { baseNamedBy } from './lora.ts';

export interface Checkpoint {
  /** The Hugging Face id, or the folder as it was named. */
  name: string;
  /** The commit, or for a folder a hash of its files; for an adapter, its own and its base's. */
  revision: string;
  folder: string;
  adapter?: string;
}

const HUB_ID = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w./-]*))?$/;

/** The repository and revision, unless `name` is a folder. */
export function parseHubName(name: string): { repo: string; revision: string } | undefined {
  if (statSync(name, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const [, repo, revision = 'main'] = HUB_ID.exec(name) ?? [];
  if (repo && !name.includes('..')) return { repo, revision };
  throw new InputError(`Unknown model "${name}": it is neither a folder nor a Hugging Face id (owner/name).`);
}

/** Hashing gigabytes takes seconds, so the result is kept for as long as the file is untouched. */
async function hashFile(path: string): Promise<string> {
  const { size, mtimeMs, ctimeMs } = statSync(path);
  const memo = cacheFolder('hashes-v1', fingerprint([path, size, mtimeMs, ctimeMs]));
  if (existsSync(memo)) return readFileSync(memo, 'utf8');
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  const digest = hash.digest('hex');
  try {
    writeWhole(memo, digest);
  } catch {
    // With a cache that cannot be written, the file is simply hashed each time.
  }
  return digest;
}

async function fromFolder(name: string): Promise<Checkpoint> {
  const folder = resolve(name);
  const baseWeights = weightFiles(folder, 'base');
  const missing = unique([...missingFiles(folder), ...(baseWeights.length > 0 ? missingFiles(folder, 'base') : [])]);
  if (missing.length > 0) throw new InputError(`${name} is not a checkpoint: it has no ${missing.join(', ')}.`);
  const settings = isAdapter(folder) ? adapterSmallFiles : smallFiles;
  const files = [...settings, ...baseWeights, ...weightFiles(folder, 'adapter')].filter((file) =>
    existsSync(join(folder, file)),
  );
  const hashes = await Promise.all(files.map(async (file) => [file, await hashFile(join(folder, file))]));
  return { name: normalize(name).replace(/(?<=.)[/\\]+$/, ''), revision: fingerprint(hashes), folder };
}

function refuseGguf(name: string): void {
  const holdsOne = statSync(name, { throwIfNoEntry: false })?.isDirectory() && missingFiles(name).length > 0;
  const file = holdsOne
    ? readdirSync(name)
        .map((each) => join(name, each))
        .find((each) => each.endsWith('.gguf'))
    : name;
  if (!file?.endsWith('.gguf')) return;
  throw new InputError(
    `A GGUF file runs through llama.cpp's server:\n  llama-server -m ${shellQuoted(file)} --port 8080\n  ${commandLine([], { model: 'llamacpp:local' })}`,
  );
}

async function locate(name: string, onProgress: OnProgress): Promise<Checkpoint> {
  refuseGguf(name);
  const hub = parseHubName(name);
  if (!hub) return fromFolder(name);
  const snapshot =
    cachedSnapshot(hub.repo, hub.revision) ??
    (await (
      await import('../hub/snapshot.ts')
    ).downloadSnapshot(hub.repo, hub.revision, onProgress, (folder) => checkFits(readArchitecture(folder, hub.repo))));
  return { name: hub.repo, ...snapshot };
}

export async function resolveCheckpoint(name: string, onProgress: OnProgress = () => {}): Promise<Checkpoint> {
  const found = await locate(name, onProgress);
  if (!isAdapter(found.folder)) return found;
  const named = baseNamedBy(found.folder, parseHubName(name) !== undefined);
  if (!named) return { ...found, adapter: found.folder };
  const { name: baseName, revision } = named;
  const base = await locate(revision && parseHubName(baseName) ? `${baseName}@${revision}` : baseName, onProgress);
  if (isAdapter(base.folder)) throw new InputError(`The base of ${name}, ${baseName}, is an adapter too.`);
  return {
    name: found.name,
    revision: `${found.revision}+${base.revision}`,
    folder: base.folder,
    adapter: found.folder,
  };
}
