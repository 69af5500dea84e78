import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { findHarness, fromPlugin } from '../../harnesses/index.ts';
import { checkCanProxy } from '../../src/proxy/harnessed.ts';
import { DONE, modelOf, post, proxyTo, reading, runAgent, spelled, upstreamOf, WAYS } from '../support/proxy.ts';

const BAD = reading('bäd.txt');
const GOOD = reading('good.txt');
const choices = ({ requests }) => requests.map(({ body }) => body.tool_choice?.type ?? body.tool_choice);
const historyIn = ({ body }) => body.messages ?? body.input;

describe.each(WAYS)('the official $client client, streaming $streams', (way) => {
  it('gets through with no harness just what it gets directly, and the upstream the same bytes', async () => {
    const [direct, behind] = [await modelOf(BAD, BAD, GOOD, DONE), await modelOf(BAD, BAD, GOOD, DONE)];
    const proxy = await proxyTo(behind.url);
    const expected = await runAgent(way.client === 'anthropic' ? direct.url.slice(0, -3) : direct.url, way);
    expect(await runAgent(proxy.url, way)).toEqual(expected);
    const sent = ({ requests }) =>
      requests.map(({ url, bytes, headers }) => [url, `${bytes}`, { ...headers, host: '' }]);
    expect(sent(behind)).toEqual(sent(direct));
    expect(proxy.exchanges[3].response).toEqual(spelled(behind.requests[3].url, DONE, 4).whole);
    expect(proxy.exchanges[0].response).toEqual(spelled(behind.requests[0].url, BAD, 1).whole);
    expect(proxy.notes()).toEqual([]);
  });

  it('has a call required in the one request after a failure', async () => {
    const model = await modelOf(BAD, GOOD, DONE);
    const proxy = await proxyTo(model.url, 'must-call');
    await runAgent(proxy.url, way);
    expect(choices(model)).toEqual([undefined, way.client === 'anthropic' ? 'any' : 'required', undefined]);
    expect(proxy.notes()).toEqual(['required-call']);
  });

  it('has its history rewritten, the same way in every later request', async () => {
    const model = await modelOf(BAD, GOOD, reading('other.txt'), DONE);
    const proxy = await proxyTo(model.url, 'abstract');
    await runAgent(proxy.url, way);
    const [, second, third, fourth] = model.requests.map(historyIn);
    expect(JSON.stringify(second)).toContain('[attempt 1 failed: read with path \\"bäd.txt\\"');
    expect(third.slice(0, second.length)).toEqual(second);
    expect(fourth.slice(0, third.length)).toEqual(third);
    expect(JSON.stringify(proxy.exchanges[3].request)).not.toContain('attempt 1');
    expect(proxy.exchanges[3].upstream[0].request).toEqual(model.requests[3].body);
  });

  it('never sees a repeat that a ban held back, and pays for it', async () => {
    const model = await modelOf(BAD, { calls: ['{ "path" : "b\\u00e4d.txt" }'] }, GOOD, DONE);
    const proxy = await proxyTo(model.url, 'ban');
    const { paths, tokens } = await runAgent(proxy.url, way);
    expect(paths).toEqual(['bäd.txt', 'good.txt']);
    expect(tokens.flat()).toEqual([100, 7, 200, 14, 100, 7]);
    expect(JSON.stringify(historyIn(model.requests[2]).at(-1))).toMatch(/reply000002x0.*has already failed/);
    expect(JSON.stringify(model.requests[3].body)).not.toContain('has already failed');
    expect(proxy.notes()).toEqual(['held-back']);
  });

  it('gets the repeat after two more tries', async () => {
    const model = await modelOf(BAD);
    const proxy = await proxyTo(model.url, 'ban');
    const { paths, tokens } = await runAgent(proxy.url, { ...way, turns: 2 });
    expect([paths.length, model.requests.length, tokens[1]]).toEqual([2, 4, [300, 21]]);
    expect(proxy.notes()).toEqual(['held-back', 'held-back', 'let-through']);
  });
});

describe('must-call', () => {
  it.each([
    ['chat', { tool_choice: 'none' }, 'none'],
    ['chat', { tool_choice: { type: 'function', function: { name: 'read' } } }, 'function'],
    ['chat', { tools: [] }, undefined],
    ['responses', { tool_choice: { type: 'allowed_tools', mode: 'auto', tools: [] } }, 'allowed_tools'],
    ['anthropic', { tool_choice: { type: 'none' } }, 'none'],
    ['anthropic', { thinking: { type: 'enabled', budget_tokens: 50 } }, undefined],
  ])('leaves a %s request with %j alone, and says so', async (client, extra, choice) => {
    const model = await modelOf(BAD, DONE);
    const proxy = await proxyTo(model.url, 'must-call');
    await runAgent(proxy.url, { client, ...extra });
    expect([choices(model), proxy.notes()]).toEqual([[choice, choice], ['unable']]);
  });

  it('keeps what else an automatic choice says', async () => {
    const model = await modelOf(BAD, GOOD, DONE);
    const { url } = await proxyTo(model.url, 'must-call');
    await runAgent(url, { client: 'anthropic', tool_choice: { type: 'auto', disable_parallel_tool_use: true } });
    expect(model.requests[1].body.tool_choice).toEqual({ type: 'any', disable_parallel_tool_use: true });
  });

  it('lets a model stop whose every call fails', async () => {
    const model = await modelOf(BAD);
    await runAgent((await proxyTo(model.url, 'must-call')).url, { turns: 6 });
    expect(choices(model)).toEqual([undefined, 'required', 'required', 'required', undefined, undefined]);
  });

  it.each(WAYS)('asks again without it when the reply has no call after all, for %j', async (way) => {
    const model = await modelOf(BAD, { text: 'Sorry. Sorry. Sorry.' }, DONE);
    const proxy = await proxyTo(model.url, 'must-call');
    const { tokens } = await runAgent(proxy.url, way);
    expect(choices(model).map(Boolean)).toEqual([false, true, false]);
    expect(historyIn(model.requests[2])).toEqual(historyIn(model.requests[1]));
    expect(tokens.at(-1)).toEqual([200, 14]);
    expect(JSON.stringify(proxy.exchanges[1].response)).toContain(DONE.text);
    expect(proxy.notes()).toEqual(['required-call', 'unable']);
  });

  it('lets a reply with no call through when asking again fails', async () => {
    const proxy = await proxyTo((await modelOf(BAD, DONE, { status: 500, message: 'down' })).url, 'must-call');
    expect((await runAgent(proxy.url)).tokens).toHaveLength(2);
    expect(proxy.exchanges[1].notes[1].text).toContain('It was let through: asking again got 500');
  });

  it("sends the agent's own request when the upstream refuses the change", async () => {
    const model = await modelOf(BAD, { status: 400, message: 'tool_choice is not supported' }, DONE);
    const proxy = await proxyTo(model.url, 'must-call');
    await runAgent(proxy.url);
    expect(choices(model)).toEqual([undefined, 'required', undefined]);
    expect(proxy.exchanges[1].notes).toEqual([{ kind: 'unable', text: expect.stringContaining('is not supported') }]);
  });
});

const FAILED = `{"role":"user","content":"Go."},
  {"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"read","arguments":"{\\"path\\":\\"bäd.txt\\"}"}}]},
  {"role":"tool","tool_call_id":"a","content":"Error: no such file"}`;
const request = (messages, more = '') => `{"model":"m","tools":[{"type":"function"}],${more}"messages":[${messages}]}`;

it('keeps the spelling of every number in a request that it changes', async () => {
  const model = await modelOf(GOOD);
  const { url } = await proxyTo(model.url, 'must-call-abstract');
  const numbers = '"seed":12345678901234567890,"temperature":1.0,"top_p":1e-1,';
  await post(`${url}/chat/completions`, request(FAILED, numbers));
  expect(`${model.requests[0].bytes}`).toContain(numbers);
  expect(model.requests[0].body.tool_choice).toBe('required');
});

it.each([
  ['the user has spoken since the failure', 'must-call', request(`${FAILED},{"role":"user","content":"Stop."}`), []],
  ['nothing has failed', 'must-call-abstract', request('{ "role": "user", "content": "Go." }'), []],
  ['the server keeps the history', 'abstract', request(FAILED, '"previous_response_id":"r",'), ['unable']],
  ['a message is no object', 'abstract', request(`${FAILED},7`), ['unable']],
])('sends the very bytes when %s', async (_, harness, body, notes) => {
  const model = await modelOf(GOOD);
  const proxy = await proxyTo(model.url, harness);
  await post(`${proxy.url}/chat/completions`, body);
  expect([`${model.requests[0].bytes}`, proxy.notes()]).toEqual([body, notes]);
});

it("sends the agent's own request when a plug-in's harness throws", async () => {
  const model = await modelOf(GOOD);
  const keep = () => Promise.reject(new Error('It broke'));
  const proxy = await proxyTo(model.url, fromPlugin({ name: 'broken', summary: '', keep }));
  expect((await post(`${proxy.url}/chat/completions`, request(FAILED))).status).toBe(200);
  expect(proxy.exchanges[0].notes[0].text).toContain('It broke');
});

it.each([
  ['chat', {}],
  ['responses', { instructions: 'Be brief.' }],
  ['anthropic', { system: [{ type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } }] }],
])('adds an instruction once to every %s request', async (client, extra) => {
  const model = await modelOf(BAD, DONE);
  await runAgent((await proxyTo(model.url, 'instruction')).url, { client, ...extra });
  expect(model.requests.map(({ bytes }) => `${bytes}`.match(/not repeat/gi).length)).toEqual([1, 1]);
});

describe('a ban', () => {
  it('lets a call be tried again after a transient error', async () => {
    const proxy = await proxyTo((await modelOf(reading('slow.txt'))).url, 'ban');
    await runAgent(proxy.url, { turns: 3 });
    expect(proxy.notes()).toEqual([]);
  });

  it('answers every call of a reply that it holds back', async () => {
    const model = await modelOf(BAD, reading('good.txt', 'bäd.txt'), DONE);
    await runAgent((await proxyTo(model.url, 'ban')).url);
    const [reply, ...results] = historyIn(model.requests[2]).slice(-3);
    expect(results.map((result) => result.tool_call_id)).toEqual(reply.tool_calls.map(({ id }) => id));
  });

  it('gives the reply that it held when asking again fails', async () => {
    const proxy = await proxyTo((await modelOf(BAD, BAD, { status: 429, message: 'Slow down' })).url, 'ban');
    expect((await runAgent(proxy.url, { turns: 2 })).paths).toHaveLength(2);
    expect(proxy.exchanges[1].notes).toEqual([{ kind: 'let-through', text: expect.stringContaining('Slow down') }]);
  });

  it('asks a model that thinks again with the same history', async () => {
    const model = await modelOf(BAD, BAD, DONE);
    await runAgent((await proxyTo(model.url, 'ban')).url, { client: 'anthropic', thinking: { type: 'adaptive' } });
    expect(model.requests[2].body).toEqual(model.requests[1].body);
  });

  it('reads packed bodies, and fits the headers to those that it changes', async () => {
    const upstream = await upstreamOf(({ url }, response, number) => {
      const { whole } = spelled(url, number === 1 ? BAD : GOOD, number);
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(whole)));
    });
    const { url } = await proxyTo(upstream.url, 'ban');
    const headers = { 'content-encoding': 'gzip', 'idempotency-key': 'first' };
    const reply = await post(`${url}/chat/completions`, gzipSync(request(FAILED)), { headers });
    expect(upstream.requests[0].headers).toMatchObject(headers);
    expect(Object.keys(upstream.requests[1].headers).filter((name) => name in headers)).toEqual([]);
    expect(reply.headers['content-encoding']).toBeUndefined();
    expect(JSON.parse(reply.bytes).usage.total_tokens).toBe(214);
  });
});

it.each(['legal', 'neutral', 'twice'])('refuses %s, which cannot act in it', (name) => {
  expect(() => checkCanProxy(findHarness(name))).toThrow('cannot act in the proxy');
});
