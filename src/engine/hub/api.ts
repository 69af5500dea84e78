/** The three requests that Backfire makes of the Hub. Mirrors serve all of them. */

import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import { COMMIT, tokenPath } from './cache.ts';

export interface RemoteFile {
  path: string;
  size: number;
  /** SHA-256 for a large file, git's SHA-1 for a small one. It names the blob in the cache. */
  hash: string;
}

/** A gated model lists its files to anyone, with asterisks for their hashes. */
const hash = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64}|\*+)$/);
const treeSchema = z.array(
  z.object({ path: z.string(), size: z.number().default(0), oid: hash, lfs: z.object({ oid: hash }).nullish() }),
);

function endpoint(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

function authorization(): Record<string, string> {
  const saved = tokenPath();
  const token = (process.env.HF_TOKEN || (existsSync(saved) ? readFileSync(saved, 'utf8') : '')).trim();
  // Checked here because fetch would quote a malformed header, token and all, in its error.
  if (/[^!-~]/.test(token))
    throw new InputError('The Hugging Face token holds a space or a character that no token has.');
  return token ? { authorization: `Bearer ${token}` } : {};
}

const TRIES = 5;
/** The Hub counts requests in windows of five minutes. */
const LONGEST_WAIT_SECONDS = 300;
const PASSING_FAULTS = [429, 500, 502, 503, 504];

/** The Hub says when its window ends as `RateLimit: "api";r=0;t=55`, and mirrors say it as `Retry-After`. */
function secondsToWait({ headers }: Response, attempt: number): number {
  const asked =
    /\bt=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] ?? /^\d+$/.exec(headers.get('retry-after') ?? '')?.[0];
  return asked === undefined ? 2 ** (attempt - 2) : Number(asked);
}

let dispatcher: EnvHttpProxyAgent | undefined;

async function get(repo: string, path: string, headers: Record<string, string> = {}): Promise<Response> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new InputError(`${repo} is not in the Hugging Face cache, and HF_HUB_OFFLINE is set. Unset it to download.`);
  }
  dispatcher ??= new EnvHttpProxyAgent();
  const { host } = new URL(endpoint());
  const options = { dispatcher, headers: { ...authorization(), ...headers } };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`${endpoint()}/${path}`, options).catch((error: Error) => {
      throw new RunError(`Cannot reach ${host} for ${repo} (${messageOf(error.cause ?? error)}). Check the network.`);
    });
    if (response.ok) return response;
    await response.body?.cancel();
    const seconds = secondsToWait(response, attempt);
    if (!PASSING_FAULTS.includes(response.status) || attempt === TRIES || seconds > LONGEST_WAIT_SECONDS)
      throw failureOf(response, repo);
    await setTimeout(1000 * seconds);
  }
}

function gated(repo: string): InputError {
  return new InputError(
    `${repo} is a gated model. Accept its terms on its Hugging Face page, and set HF_TOKEN to a token of that account.`,
  );
}

function failureOf({ status, headers }: Response, repo: string): Error {
  const { host } = new URL(endpoint());
  if (headers.get('x-error-code') === 'GatedRepo') return gated(repo);
  if (status === 429)
    return new RunError(
      `${host} is limiting requests (429). Try ${repo} again later; setting HF_TOKEN raises the limit.`,
    );
  if (![401, 403, 404].includes(status)) return new RunError(`${host} answered ${status} for ${repo}.`);
  return new InputError(
    `Unknown model "${repo}": there is no such folder, and ${host} answered ${status}. ` +
      'Check the name and the revision; for a gated or private model, set HF_TOKEN.',
  );
}

async function bodyOf<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await response.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new RunError(`${new URL(endpoint()).host} did not answer as a Hugging Face Hub does. Check HF_ENDPOINT.`);
}

/** Only the query of the link is taken, so that the token goes to no other host and a mirror stays in use. */
function nextPage({ headers }: Response): string | undefined {
  return /<[^>?]*(\?[^>]*)>\s*;\s*rel="?next/.exec(headers.get('link') ?? '')?.[1];
}

export async function listRepo(repo: string, revision: string): Promise<{ commit: string; files: RemoteFile[] }> {
  const { sha } = await bodyOf(
    await get(repo, `api/models/${repo}/revision/${encodeURIComponent(revision)}`),
    z.object({ sha: z.string().regex(COMMIT) }),
  );
  const files: RemoteFile[] = [];
  let query: string | undefined = '';
  while (query !== undefined) {
    const page = await get(repo, `api/models/${repo}/tree/${sha}${query}`);
    for (const { path, size, oid, lfs } of await bodyOf(page, treeSchema))
      files.push({ path, size, hash: lfs?.oid ?? oid });
    query = nextPage(page);
  }
  if (files.some((file) => file.hash.startsWith('*'))) throw gated(repo);
  return { commit: sha, files };
}

export function getFile(repo: string, commit: string, path: string, from: number): Promise<Response> {
  const range: Record<string, string> = from > 0 ? { range: `bytes=${from}-` } : {};
  return get(repo, `${repo}/resolve/${commit}/${encodeURIComponent(path)}`, {
    'accept-encoding': 'identity',
    ...range,
  });
}
