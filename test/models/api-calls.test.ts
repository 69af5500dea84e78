/** Tool calls through the chat APIs. */
import { describe, expect, it } from 'vitest';
import { loadModel } from '../../src/models/backends.ts';
import { mockApi } from '../support/api.ts';
import { replyOf } from '../support/scripted.ts';

const tools = [{ type: 'function', function: { name: 'find', parameters: { type: 'object' } } }];
const ASK = { role: 'user', content: 'Ada?' };
const FIND = { name: 'find', arguments: { n: 1 } };
const REQUIRED = { constraint: { kind: 'calls', required: true } };

async function served(vendor, behave) {
  const api = await mockApi(vendor, behave);
  const model = await loadModel(`${vendor}:m`, { baseUrl: api.baseUrl, retries: 0 });
  const ask = (prompt, options) => replyOf(model, { messages: [ASK], tools, ...prompt }, options);
  /** As a harness does it, through the stored form. */
  const answer = ({ calls }, prompt) => {
    const made = { role: 'assistant', content: '', tool_calls: JSON.parse(JSON.stringify(calls)) };
    return ask({ ...prompt, messages: [ASK, made, { role: 'tool', tool_call_id: calls[0].id, content: 'A' }] });
  };
  return { ask, answer, requests: api.requests };
}

describe.each(['openai', 'anthropic', 'ollama'])('%s', (vendor) => {
  it.each(['', 'Looking.'])('gives several calls after %j, from one request', async (words) => {
    const { ask, requests } = await served(vendor, ({ call }) => call([FIND, { name: 'stop', arguments: {} }], words));
    const reply = await ask();
    expect(reply).toMatchObject({ words, inputTokens: 100, outputTokens: 2 });
    expect(reply.calls.map(({ id, function: made }) => [id, made.name, JSON.parse(made.arguments)])).toEqual([
      ['call_0_0', 'find', { n: 1 }],
      ['call_0_1', 'stop', {}],
    ]);
    expect(reply.written).toContain('<tool_call>\n{"name": "find", "arguments": {"n": 1}}\n</tool_call>');
    expect(reply.tokens.map(({ text }) => text).join('')).toBe(reply.written);
    expect(requests.map(({ body }) => body.tool_choice)).toEqual([undefined]);
  });

  it('reads a call that the server left in the text, and sends an unreadable one back with a name', async () => {
    const { ask, answer, requests } = await served(vendor, ({ say }) => say('<tool_call>{"name": find}</tool_call>'));
    const reply = await ask();
    expect(reply.calls).toMatchObject([{ function: { name: '', arguments: '{"name": find}' } }]);
    await answer(reply);
    expect(requests[1].text).toMatch(/unreadable_call.*text.*name.*: find/);
  });

  it('refuses a ban, which it could not keep', async () => {
    const { ask } = await served(vendor, ({ call }) => call([FIND]));
    await expect(ask({}, { constraint: { kind: 'calls', refuses: () => true } })).rejects.toThrow('no constraint');
  });
});

it.each([
  ['openai', 'required'],
  ['anthropic', { type: 'any' }],
])('requires a call of %s, and gives the words if it is ignored', async (vendor, choice) => {
  const { ask, requests } = await served(vendor, ({ say }) => say('Sorry.'));
  expect(await ask({}, REQUIRED)).toMatchObject({ words: 'Sorry.', calls: [] });
  expect(requests[0].body.tool_choice).toEqual(choice);
});

it.each([
  ['ollama', {}, 'cannot be made to call a tool'],
  ['anthropic', { think: true }, 'Leave out --think'],
])('says why %s cannot require a call with %j, and sends nothing', async (vendor, prompt, message) => {
  const { ask, requests } = await served(vendor, ({ call }) => call([FIND]));
  await expect(ask(prompt, REQUIRED)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  expect(requests).toEqual([]);
});

it("keeps OpenAI's arguments as written, and gives Gemini its signature back", async () => {
  const signed = { name: 'find', arguments: '{ "n":1.0}', extra_content: { google: { thought_signature: 's' } } };
  const { ask, answer, requests } = await served('openai', ({ call }) => call([signed]));
  await answer(await ask());
  expect(requests[1].body.messages[1].tool_calls).toMatchObject([
    { function: { arguments: signed.arguments }, extra_content: signed.extra_content },
  ]);
});

it("keeps Anthropic's numbers, and gives its thoughts back", async () => {
  const thought = { type: 'thinking', thinking: 'Hm.', signature: 's' };
  const use = '{"type":"tool_use","id":"a","name":"find","input":{"n":1.0,"m":9007199254740993}}';
  const { ask, answer, requests } = await served('anthropic', ({ sendText }) =>
    sendText(`{"content":[${JSON.stringify(thought)},${use}],"stop_reason":"tool_use"}`),
  );
  const reply = await ask({ think: true });
  expect(reply.calls[0].function.arguments).toBe('{"n": 1.0, "m": 9007199254740993}');
  await answer(reply, { think: true });
  expect(requests[1].body.messages[1].content).toMatchObject([thought, { type: 'tool_use', id: 'a' }]);
});

const cutAt = (written) => ({
  choices: [{ message: { tool_calls: [{ function: { name: 'find', arguments: written } }] }, finish_reason: 'length' }],
});

it.each([
  ['openai', cutAt('')],
  ['openai', cutAt('{"n": ')],
  ['anthropic', { content: [{ type: 'tool_use', id: 'a', name: 'find', input: {} }], stop_reason: 'max_tokens' }],
])('never takes a call that the limit cut for a whole one: %s', async (vendor, body) => {
  const { ask } = await served(vendor, ({ send }) => send(200, body));
  expect((await ask()).calls).toMatchObject([{ function: { name: '' } }]);
});

it('takes no move from a call that was never offered', async () => {
  const { ask } = await served('anthropic', ({ call }) => call([FIND]));
  await expect(ask({ tools: undefined })).rejects.toThrow('tool_use');
});
