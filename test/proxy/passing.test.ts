import { once } from 'node:events';
import { request } from 'node:http';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { MB } from '../../src/core/limits.ts';
import { Upstream } from '../../src/proxy/upstream.ts';
import { until } from '../support/cli.ts';
import {
  DONE,
  KEY,
  modelOf,
  post,
  proxyTo,
  reading,
  sendJson,
  spelled,
  streamOf,
  upstreamOf,
} from '../support/proxy.ts';

const ASK = { model: 'm', stream: true, messages: [{ role: 'user', content: 'Go.' }] };
const SSE = { 'content-type': 'text/event-stream' };
const CHAT = '/chat/completions';
const { events, whole } = spelled(CHAT, DONE);

/** An upstream that sends only what the test writes to `response`, and an agent that is reading from it. */
async function openStream(harness) {
  const opened = [];
  const upstream = await upstreamOf((_, own) => {
    opened.push(own);
    own.writeHead(200, SSE).flushHeaders();
  });
  const proxy = await proxyTo(upstream.url, harness);
  const [incoming] = await once(request(proxy.url + CHAT, { method: 'POST' }).end(JSON.stringify(ASK)), 'response');
  return { upstream, proxy, response: opened[0], incoming };
}

describe('a stream', () => {
  it.each([undefined, 'ban'])('goes on two bytes at a time under %s, and is read across the cuts', async (harness) => {
    const { proxy, response, incoming } = await openStream(harness);
    const bytes = Buffer.from(streamOf(events));
    for (let from = 0; from < bytes.length; from += 2) {
      response.write(bytes.subarray(from, from + 2));
      expect(await once(incoming, 'data')).toEqual([bytes.subarray(from, from + 2)]);
    }
    response.end();
    await once(incoming, 'end');
    expect(proxy.exchanges[0].response).toEqual(whole);
  });

  it('is cancelled upstream when the agent hangs up, and its part is no reply', async () => {
    const { upstream, proxy, response, incoming } = await openStream();
    response.write(streamOf(events.slice(0, 2)));
    await once(incoming, 'data');
    incoming.destroy();
    await upstream.requests[0].closed;
    await until(() => proxy.exchanges.length > 0);
    expect(proxy.exchanges[0].response).toBeUndefined();
    expect(proxy.exchanges[0].notes[0].text).toContain('hung up');
  });

  it('is whole if the agent hangs up after its last event', async () => {
    const { proxy, response, incoming } = await openStream();
    response.write(streamOf(events));
    await once(incoming, 'data');
    incoming.destroy();
    await until(() => proxy.exchanges.length > 0);
    expect(proxy.exchanges[0]).toMatchObject({ response: whole, notes: [] });
  });

  it('breaks off for the agent where it breaks off upstream', async () => {
    const { proxy, response, incoming } = await openStream();
    response.write(streamOf(events.slice(0, 2)));
    await once(incoming, 'data');
    response.destroy();
    await expect(once(incoming, 'end')).rejects.toThrow('aborted');
    expect(proxy.notes()).toEqual(['fault']);
  });

  it('is no reply if it holds an error', async () => {
    const { proxy, response, incoming } = await openStream();
    response.end(streamOf([...events.slice(0, 2), { error: { message: 'Overloaded' } }]));
    await once(incoming.resume(), 'end');
    expect(proxy.exchanges[0].response).toBeUndefined();
    expect(proxy.exchanges[0].notes[0].text).toContain('Overloaded');
  });

  it('goes on record when the proxy is stopped', async () => {
    const { proxy } = await openStream();
    proxy.stop();
    expect(proxy.exchanges).toMatchObject([{ request: ASK, notes: [{ kind: 'fault' }] }]);
  });

  it.each([0, undefined])('has its calls told apart by id where every index is %s', async (index) => {
    const { proxy, response, incoming } = await openStream();
    const two = spelled(CHAT, reading('a.txt', 'b.txt'));
    response.end(
      streamOf(two.events).replace(
        /"tool_calls":\[\{"index":\d,/g,
        `"tool_calls":[{${index === 0 ? '"index":0,' : ''}`,
      ),
    );
    await once(incoming.resume(), 'end');
    expect(proxy.exchanges[0].response).toEqual(two.whole);
  });
});

it('cancels a request that has no answer yet when the agent hangs up', async () => {
  const upstream = await upstreamOf(() => {});
  const proxy = await proxyTo(upstream.url);
  const sent = request(proxy.url + CHAT, { method: 'POST' }).on('error', () => {});
  sent.end(JSON.stringify(ASK));
  await until(() => upstream.requests.length > 0);
  sent.destroy();
  await upstream.requests[0].closed;
  await until(() => proxy.exchanges.length > 0);
  expect(proxy.notes()).toEqual(['fault']);
});

/** One frame of one raw block. */
function zstdOf(text) {
  const frame = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 0, 0, 0, ...Buffer.from(text)]);
  frame.writeUIntLE(((frame.length - 9) << 3) + 1, 6, 3);
  return frame;
}

it.each([
  ['gzip', gzipSync, whole],
  ['br', brotliCompressSync, whole],
  ['zstd', zstdOf, whole],
  ['gzip', (text) => Buffer.from(text), undefined],
  ['zstd', (text) => Buffer.from(text), undefined],
])('passes a %s body as it is, and reads a copy if it can', async (encoding, pack, read) => {
  const bytes = pack(JSON.stringify(whole));
  const upstream = await upstreamOf((_, response) => response.setHeader('content-encoding', encoding).end(bytes));
  const proxy = await proxyTo(upstream.url);
  const reply = await post(proxy.url + CHAT, ASK);
  expect(reply).toMatchObject({
    bytes,
    headers: { 'content-encoding': encoding, 'content-length': `${bytes.length}` },
  });
  expect([proxy.exchanges[0].response, proxy.notes()]).toEqual([read, read ? [] : ['fault']]);
});

it.each([
  [429, { 'retry-after': '17', 'set-cookie': ['a=1', 'b=2'], 'x-name': 'café' }],
  [307, { location: '/elsewhere' }],
])('passes a %i and its headers on, and does nothing about it', async (status, headers) => {
  const upstream = await upstreamOf((_, response) => sendJson(response, { error: 'No.' }, status, headers));
  const direct = await post(upstream.url + CHAT, ASK);
  const reply = await post((await proxyTo(upstream.url, 'ban')).url + CHAT, ASK);
  expect(reply).toMatchObject({ status, bytes: direct.bytes });
  for (const name of Object.keys(headers)) expect(reply.headers[name]).toEqual(direct.headers[name]);
  expect(upstream.requests).toHaveLength(2);
});

it("drops the headers that are one connection's own", async () => {
  const model = await modelOf(DONE);
  const headers = { connection: 'close, x-hop', 'x-hop': '1', 'proxy-authorization': 'x', 'x-own': '2' };
  await post((await proxyTo(model.url)).url + CHAT, ASK, { headers });
  expect(Object.keys(model.requests[0].headers).sort()).toEqual(['connection', 'content-length', 'host', 'x-own']);
});

it.each([
  ['GET', '/models?key=1', ''],
  ['POST', '/embeddings', '{"input":"a"}'],
  ['POST', CHAT, '{"messages":['],
  ['POST', CHAT, Buffer.of(0xff, 0xfe)],
  ['POST', CHAT, `{"messages":${'['.repeat(5000)}${']'.repeat(5000)}}`],
])('sends %s %s on untouched if it cannot read it (%#)', async (method, path, body) => {
  const upstream = await upstreamOf((_, response) => response.end('as it is'));
  const proxy = await proxyTo(upstream.url, 'instruction');
  expect(`${(await post(proxy.url + path, body, { method })).bytes}`).toBe('as it is');
  expect(upstream.requests).toMatchObject([{ method, url: `/v1${path}`, bytes: Buffer.from(body) }]);
  expect(proxy.exchanges).toMatchObject([{ path: `/v1${path.split('?')[0]}`, untouched: expect.any(String) }]);
});

const ANTHROPIC = { 'anthropic-version': '2023-06-01' };

it.each([
  ['/v1beta/openai/', '/v1/chat/completions', {}, '/v1beta/openai/chat/completions'],
  ['/v1', '/health', {}, '/health'],
  ['/v1', '//example.invalid/x', {}, '//example.invalid/x'],
  ['', '/v1/messages?beta=true', ANTHROPIC, '/v1/messages?beta=true'],
  ['', '/v1/v1/messages', ANTHROPIC, '/v1/messages'],
  ['/v1', '/v1/v1/messages', ANTHROPIC, '/v1/messages'],
  ['/anthropic', '/v1/v1/messages', ANTHROPIC, '/anthropic/v1/messages'],
])('with the upstream at "%s", sends %s to its place', async (base, path, headers, expected) => {
  const upstream = await upstreamOf((_, response) => response.end());
  const proxy = await proxyTo(upstream.url.slice(0, -3) + base);
  await post(proxy.url, '', { path, headers });
  expect(upstream.requests[0].url).toBe(expected);
});

it.each([
  [{ headers: { host: 'example.invalid' } }, 403],
  [{ headers: { host: '127.0.0.1.example.invalid' } }, 403],
  [{ headers: { origin: 'https://example.invalid' } }, 403],
  [{ headers: { origin: 'null' } }, 403],
  [{ headers: { 'sec-fetch-site': 'cross-site' }, method: 'PUT' }, 403],
  [{ path: 'http://example.invalid/v1/chat/completions' }, 403],
  [{ headers: { 'content-length': 65 * MB } }, 413],
])('refuses %j with %i, and sends nothing on', async (options, status) => {
  const model = await modelOf(DONE);
  const proxy = await proxyTo(model.url);
  expect((await post(proxy.url + CHAT, ASK, options)).status).toBe(status);
  expect([model.requests.length, proxy.exchanges.length, proxy.refusals.length]).toEqual([0, 0, 1]);
});

it('answers 413 to a client that is still sending a body of unknown length', async () => {
  const { url } = await proxyTo((await modelOf(DONE)).url);
  const body = new Blob([Buffer.alloc(66 * MB)]).stream();
  const reply = await fetch(url + CHAT, { method: 'POST', body, duplex: 'half' });
  expect([reply.status, (await reply.json()).error.message]).toEqual([413, expect.stringContaining('64 MB')]);
});

it('answers 502 with the cause where the upstream gives no answer', async () => {
  const proxy = await proxyTo((await upstreamOf((_, response) => response.destroy())).url);
  const { status, bytes } = await post(proxy.url + CHAT, ASK);
  expect([status, JSON.parse(bytes).error.message]).toEqual([502, expect.stringContaining('other side closed')]);
});

it.each([
  '127.0.0.1:8080',
  `http://me:${KEY}@127.0.0.1/v1`,
  `http://127.0.0.1/v1?key=${KEY}`,
  `http://127.0.0.1/v1${CHAT}`,
])('refuses the upstream %s, and does not repeat it', (url) => {
  expect(() => new Upstream(url)).toThrow(/^--upstream takes(?!.*made-up)/);
});

it('keeps the keys of a request out of its exchange, wherever they are quoted', async () => {
  const keys = ['abcdefghijklmnopq', 'Query-Key-1', 'Body-Key-22', 'Server-Key-3', 'sk-proj-A1b2C3d4E5f6G7h8I9'];
  const upstream = await upstreamOf((_, response) => sendJson(response, { error: `Wrong: ${keys.join(' ')}` }, 401));
  const proxy = await proxyTo(upstream.url);
  const body = {
    ...ASK,
    api_key: keys[2],
    tools: [{ type: 'mcp', headers: { 'X-Own': keys[3] } }],
    metadata: { note: keys[4] },
  };
  const headers = { authorization: `Bearer ${keys[0]}` };
  expect(`${(await post(`${proxy.url}${CHAT}?key=${keys[1]}`, body, { headers })).bytes}`).toContain(keys.join(' '));
  expect(upstream.requests[0].body).toEqual(body);
  expect(keys.filter((key) => JSON.stringify(proxy.exchanges).includes(key))).toEqual([]);
});
