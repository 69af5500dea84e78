/** The three requests that Backfire makes of the Hub. Mirrors serve all of them. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import { COMMIT, hubHome } from './cache.ts';

export interface RemoteFile {
  path: string;
  size: number;
  /** SHA-256 for a large file, git's SHA-1 for a small one. It names the blob in the cache. */
  hash: string;
}

const hash = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const treeSchema = z.array(
  z.object({ path: z.string(), size: z.number().default(0), oid: hash, lfs: z.object({ oid: hash }).nullish() }),
);

function endpoint(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function authorization(): Record<string, string> {
  const saved = process.env.HF_TOKEN_PATH || join(hubHome(), 'token');
  const token = (process.env.HF_TOKEN || (existsSync(saved) ? readFileSync(saved, 'utf8') : '')).trim();
  // Checked here because fetch would quote a malformed header, token and all, in its error.
  if (/[^!-~]/.test(token))
    throw new InputError('The Hugging Face token holds a space or a character that no token has.');
  return token ? { authorization: `Bearer ${token}` } : {};
}

let dispatcher: EnvHttpProxyAgent | undefined;

async function get(repo: string, path: string, headers: Record<string, string> = {}): Promise<Response> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new InputError(`${repo} is not in the Hugging Face cache, and HF_HUB_OFFLINE is set. Unset it to download.`);
  }
  dispatcher ??= new EnvHttpProxyAgent();
  const { host } = new URL(endpoint());
  const options = { dispatcher, headers: { ...authorization(), ...headers } };
  const response = await fetch(`${endpoint()}/${path}`, options).catch((error: Error) => {
    throw new RunError(`Cannot reach ${host} for ${repo} (${messageOf(error.cause ?? error)}). Check the network.`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  if (![401, 403, 404].includes(response.status))
    throw new RunError(`${host} answered ${response.status} for ${repo}.`);
  throw new InputError(
    `Unknown model "${repo}": there is no such folder, and ${host} answered ${response.status}. ` +
      'Check the name and the revision; for a gated or private model, set HF_TOKEN.',
  );
}

async function getJson<T>(repo: string, path: string, schema: z.ZodType<T>): Promise<T> {
  const response = await get(repo, `api/models/${repo}/${path}`);
  const parsed = schema.safeParse(await response.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new RunError(`${new URL(endpoint()).host} did not answer as a Hugging Face Hub does. Check HF_ENDPOINT.`);
}

export async function listRepo(repo: string, revision: string): Promise<{ commit: string; files: RemoteFile[] }> {
  const { sha } = await getJson(
    repo,
    `revision/${encodeURIComponent(revision)}`,
    z.object({ sha: z.string().regex(COMMIT) }),
  );
  const tree = await getJson(repo, `tree/${sha}`, treeSchema);
  return { commit: sha, files: tree.map(({ path, size, oid, lfs }) => ({ path, size, hash: lfs?.oid ?? oid })) };
}

export function getFile(repo: string, commit: string, path: string, from: number): Promise<Response> {
  const range: Record<string, string> = from > 0 ? { range: `bytes=${from}-` } : {};
  return get(repo, `${repo}/resolve/${commit}/${encodeURIComponent(path)}`, {
    'accept-encoding': 'identity',
    ...range,
  });
}
