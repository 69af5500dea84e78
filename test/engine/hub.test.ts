import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { resolveCheckpoint } from '../../src/engine/checkpoint/resolve.ts';
import { checkpoint, scratch } from '../support/files.ts';

const COMMIT = 'a'.repeat(40);
const sha = (kind, ...parts) =>
  createHash(kind)
    .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .digest('hex');

let hub: object;

beforeEach(async () => {
  const files = Object.fromEntries(
    readdirSync(checkpoint('llama3')).map((name) => [name, readFileSync(checkpoint(`llama3/${name}`))]),
  );
  files['training_args.bin'] = Buffer.from('not needed');
  const server = createServer((request, response) => {
    hub.requests.push(request);
    const name = request.url.split('/').at(-1);
    if (
      !request.url.includes('lab/tiny/') ||
      (request.url.includes('/revision/') && !['main', 'v2', COMMIT].includes(name))
    )
      return response.writeHead(404).end();
    if (request.url.includes('/revision/')) return response.end(JSON.stringify({ sha: COMMIT }));
    if (request.url.includes('/tree/')) {
      const entry = ([path, bytes]) => ({
        path,
        size: bytes.length,
        oid: sha('sha1', `blob ${bytes.length}\0`, bytes),
        lfs: path.endsWith('.safetensors') ? { oid: sha('sha256', bytes) } : undefined,
      });
      return hub.list(Object.entries(files).map(entry), request, response);
    }
    const from = hub.ranges ? Number(/\d+/.exec(request.headers.range ?? '0')[0]) : 0;
    const body = files[name].subarray(from);
    response.writeHead(from > 0 ? 206 : 200, { 'content-length': body.length });
    return name.endsWith('.safetensors') ? hub.sendWeights(body, response) : response.end(body);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  hub = {
    server,
    files,
    requests: [],
    ranges: true,
    list: (entries, _, response) => response.end(JSON.stringify(entries)),
    cache: scratch(),
    sendWeights: (body, response) => response.end(body),
  };
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${server.address().port}/`,
    HF_HUB_CACHE: hub.cache,
    HF_TOKEN: 'hf_secret',
    HF_HUB_OFFLINE: '',
    NO_PROXY: '127.0.0.1',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
});

afterEach(() => {
  hub.server.close().closeAllConnections();
  vi.unstubAllEnvs();
});

function expectWhole({ folder }) {
  for (const name of Object.keys(hub.files).filter((each) => each.endsWith('.safetensors')))
    expect(readFileSync(join(folder, name))).toEqual(hub.files[name]);
}

it('takes a repository that holds an adapter beside other weights for that adapter, over the base that it names', async () => {
  for (const name of readdirSync(checkpoint('llama-lora')))
    hub.files[name] = readFileSync(checkpoint(`llama-lora/${name}`));
  const { folder, adapter } = await resolveCheckpoint('lab/tiny');
  expect([folder.endsWith('llama'), existsSync(join(adapter, 'adapter_model.safetensors'))]).toEqual([true, true]);
});

function dropOnce() {
  hub.sendWeights = (body, response) => {
    hub.sendWeights = (rest, next) => next.end(rest);
    response.write(body.subarray(0, 1000), () => setTimeout(() => response.destroy(), 100));
  };
}

it("fills the cache in Python's layout, with the token, and then needs no network", async () => {
  const found = await resolveCheckpoint('lab/tiny');
  expectWhole(found);
  expect(found).toMatchObject({
    name: 'lab/tiny',
    revision: COMMIT,
    folder: join(hub.cache, 'models--lab--tiny/snapshots', COMMIT),
  });
  expect(readFileSync(join(hub.cache, 'models--lab--tiny/refs/main'), 'utf8')).toBe(COMMIT);
  expect(readlinkSync(join(found.folder, 'config.json'))).toMatch(/^\.\.\/\.\.\/blobs\/[0-9a-f]{40}$/);
  expect(existsSync(join(found.folder, 'training_args.bin'))).toBe(false);
  expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer hf_secret']));
  hub.requests = [];
  expect(await resolveCheckpoint('lab/tiny')).toEqual(found);
  expect(await resolveCheckpoint(`lab/tiny@${COMMIT}`)).toEqual(found);
  expect(hub.requests).toEqual([]);
});

it('resumes after a dropped connection', async () => {
  dropOnce();
  expectWhole(await resolveCheckpoint('lab/tiny@v2'));
  expect(hub.requests.map(({ headers }) => headers.range).filter(Boolean)).toEqual(['bytes=1000-']);
});

it('starts again where the server ignores ranges', async () => {
  hub.ranges = false;
  dropOnce();
  expectWhole(await resolveCheckpoint('lab/tiny'));
});

it('keeps nothing that fails its hash', async () => {
  hub.sendWeights = (body, response) => response.end(Buffer.alloc(body.length));
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow('does not match its hash');
  hub.sendWeights = (body, response) => response.end(body);
  expectWhole(await resolveCheckpoint('lab/tiny'));
});

it('lets two downloads of one model run at once', async () => {
  for (const found of await Promise.all([1, 2].map(() => resolveCheckpoint('lab/tiny')))) expectWhole(found);
});

it('refuses an unknown family before fetching its weights', async () => {
  hub.files['config.json'] = Buffer.from('{"model_type": "bert"}');
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow('"bert" is not supported');
  expect(hub.requests.filter(({ url }) => url.endsWith('.safetensors'))).toEqual([]);
});

it('names the cause of each failure, and never the token', async () => {
  await expect(resolveCheckpoint('lab/other')).rejects.toThrow(/Unknown model "lab\/other".*404/);
  await expect(resolveCheckpoint('./no/such/folder')).rejects.toThrow('neither a folder nor a Hugging Face id');
  vi.stubEnv('HF_TOKEN', 'hf_secret\nmore');
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow(/^(?!.*hf_secret).*token holds/s);
  hub.requests = [];
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow('HF_HUB_OFFLINE is set');
  expect(hub.requests).toEqual([]);
});

it('tells the user of a gated model to set HF_TOKEN', async () => {
  hub.list = (entries, _, response) =>
    response.end(JSON.stringify(entries.map((entry) => ({ ...entry, lfs: entry.lfs && { oid: '*'.repeat(64) } }))));
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow(/gated.*HF_TOKEN/);
});

it('reads a paged list from its own endpoint, and waits out a 429', async () => {
  const limits = [{ ratelimit: '"api";r=0;t=0' }, { 'retry-after': '0' }];
  hub.list = (entries, request, response) => {
    if (limits.length > 0) return response.writeHead(429, limits.pop()).end();
    const page = Number(/cursor=(\d+)/.exec(request.url)?.[1] ?? 0);
    if (page + 1 < entries.length) response.setHeader('link', `<https://hub.invalid/x?cursor=${page + 1}>; rel="next"`);
    return response.end(JSON.stringify([entries[page]]));
  };
  expectWhole(await resolveCheckpoint('lab/tiny'));
});

it('gives up at once on a limit that lasts for hours', async () => {
  hub.list = (_entries, _request, response) => response.writeHead(429, { 'retry-after': '7200' }).end();
  await expect(resolveCheckpoint('lab/tiny')).rejects.toThrow('is limiting requests');
});

it.each(['~/hf', '$HOME/hf'])('expands HF_HOME=%s', async (home) => {
  const env = { HOME: hub.cache, HF_HOME: home, HF_HUB_CACHE: '', HUGGINGFACE_HUB_CACHE: '' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect((await resolveCheckpoint('lab/tiny')).folder).toBe(
    join(hub.cache, 'hf/hub/models--lab--tiny/snapshots', COMMIT),
  );
});
