/** Tools, calls and results. The fixture's values are jinja2's and PyTorch's: see bench/oracles/tool_calls.py. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadModel } from '../../src/models/backends.ts';
import { readScoreLines } from '../../src/models/score-lines.ts';
import { pythonJson, readExactly } from '../../src/models/text/python-json.ts';
import { mockApi, mockServer } from '../support/api.ts';
import { backfire } from '../support/cli.ts';
import { readJson, TINY } from '../support/files.ts';
import { expectClose, withModel } from '../support/oracle.ts';
import { collect } from '../support/scripted.ts';
import { promptsOf, withTemplate } from '../support/templates.ts';
import { mockTokenServer } from '../support/token-servers.ts';

const oracle = readJson('test/fixtures/tool-calls.json');
const requests = readScoreLines(oracle.cases.map(({ line }) => line).join('\n'), 'cases').map(({ request }) => request);

const call = (id, text) => ({ id, type: 'function', function: { name: 'find', arguments: text } });
const tools = [{ type: 'function', function: { name: 'find', parameters: { type: 'object' } } }];
const ASK = { role: 'user', content: 'Ada?' };
const messages = [
  ASK,
  { role: 'assistant', content: 'Looking.', tool_calls: [call('a', '{"n":1.0}'), call('b', '{"n":9007199254740993}')] },
  { role: 'tool', tool_call_id: 'b', content: 'B' },
  { role: 'tool', tool_call_id: 'a', content: 'A' },
];

const CALLS =
  '{% for c in m.tool_calls or [] %}[{{ c.function.name }} {{ c.function.arguments | tojson }}]{% endfor %}';
const turns = (calls, which = '') =>
  `{% for m in messages ${which} %}<|turn|>{{ m.role }}:{{ m.content }}${calls}<|end|>{% endfor %}<|turn|>assistant:`;
const NATIVE = `{{ tools | tojson if tools }}${turns(CALLS)}`;

it.each(oracle.templates.map((source, index) => [index, source]))(
  'renders as jinja2 does: %i',
  async (index, source) => {
    const prompts = promptsOf(withTemplate(source));
    for (const [at, { prompt }] of requests.entries())
      expect(await prompts.render(prompt)).toEqual({ text: oracle.cases[at].texts[index], notices: [] });
  },
);

it.runIf(process.env.BACKFIRE_TEST_LARGE)(
  `scores texts and calls as PyTorch does on ${oracle.model}`,
  () =>
    withModel(oracle.model, async (model) => {
      expectClose(await model.score(requests), oracle.cases);
      expectClose(
        await model.score(requests.map(({ prompt }) => ({ prompt, continuation: oracle.call }))),
        oracle.cases.map(({ callLogprob }) => ({ logprob: callLogprob })),
      );
      expect([...model.notices]).toEqual([]);
    }),
  600_000,
);

it('reads any JSON and writes the same value', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
      expect(JSON.parse(pythonJson(readExactly(text)))).toEqual(JSON.parse(text));
    }),
  );
});

it('reads a string of millions of escapes', () => {
  expect(readExactly(JSON.stringify('\n'.repeat(8e6)))).toHaveLength(8e6);
});

describe('a template that cannot show them', () => {
  const written = (n) => `<tool_call>\n{"name": "find", "arguments": {"n": ${n}}}\n</tool_call>`;
  const inText = `<|turn|>assistant:Looking.\n${written('1.0')}\n${written('9007199254740993')}<|end|>`;
  const asRole = '<|turn|>tool:B<|end|><|turn|>tool:A<|end|>';

  it.each([
    ['drops calls', `{{ tools | tojson }}${turns('')}`, inText + asRole, ['tool calls']],
    ['drops tools and calls', turns(''), inText + asRole, ['list of tools', 'tool calls']],
    [
      'drops the role too',
      turns('', "if m.role != 'tool'"),
      `${inText}<|turn|>user:<tool_response>\nB\n</tool_response><|end|>`,
      ['list of tools', 'tool calls', 'role tool'],
    ],
    [
      'shows only the first call',
      NATIVE.replace('m.tool_calls or []', '(m.tool_calls or [])[:1]'),
      'Looking.<|end|><|turn|>assistant:[find {"n": 1.0}]<|end|><|turn|>tool:A<|end|><|turn|>assistant:[find {"n": 9',
      ['a turn of its own'],
    ],
  ])('loses nothing when it %s, and says so', async (_, source, part, said) => {
    const { text, notices } = await promptsOf(withTemplate(source)).render({ messages, tools });
    expect(text).toContain(part);
    expect(text).toContain('{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}');
    expect(notices).toEqual(said.map((words) => expect.stringContaining(words)));
  });

  it('gets arguments that are no JSON as text, where it would fail on them', async () => {
    const prompts = promptsOf(withTemplate(oracle.templates[4]));
    const { text } = await prompts.render({ messages: [ASK, { ...messages[1], tool_calls: [call('a', '{"n": ')] }] });
    expect(text).toContain('"arguments": {"n": }');
  });

  it('is spoken of by score', async () => {
    const { status, stderr } = await backfire(['score', '-', '--model', TINY], { input: oracle.cases[1].line });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/list of tools.*tool calls/s)]);
  });
});

describe('a call as the next reply', () => {
  const continuation = call('c', '{"n":1.0,"m":"<|end|>"}');
  const spelled = '[find {"n": 1.0, "m": "<|end|>"}]';
  const CHANNELS = NATIVE.replace(':{{ m.content }}', ":{{ '<|channel|>final<|message|>' + m.content if m.content }}");

  it.each([
    ['as the template does', NATIVE, 'assistant:', spelled],
    ['after the thought that the template opens', `${NATIVE}<think>`, 'assistant:<think>\n</think>\n\n', spelled],
    ["without a text's channel", CHANNELS, 'assistant:', spelled],
    [
      'in plain text where the template drops calls',
      turns(''),
      'assistant:',
      '<tool_call>\n{"name": "find", "arguments": {"n": 1.0, "m": "<|end|>"}}\n</tool_call>',
    ],
  ])('is spelled %s, with no end of turn', async (_, source, ending, text) => {
    const [context, tail] = await promptsOf(withTemplate(source)).spell({ prompt: { messages, tools }, continuation });
    expect([context.slice(-ending.length), tail]).toEqual([ending, text]);
  });

  it.each(['vllm', 'sglang'])('has the same ids through %s', (kind) =>
    withModel(withTemplate(NATIVE), async (local) => {
      const { baseUrl } = await mockTokenServer(kind, local);
      const served = await loadModel(`${kind}:m`, { baseUrl });
      const request = { prompt: { messages, tools }, continuation };
      expect(await served.tokenize(request)).toEqual(await local.tokenize(request));
    }),
  );
});

it.each([
  [{ hide: { tokens: 1 } }, /hide.*tokens/],
  [{ tool_choice: 'auto' }, 'tool_choice'],
  [{ messages: undefined, prompt: 'a', tools }, '"tools" go with "messages"'],
  [{ messages: [{ ...ASK, name: 'Bo' }] }, /messages\.0.*name/],
  [{ messages: [{ ...ASK, tool_calls: [] }] }, /messages\.0.*tool_calls/],
  [{ messages: [ASK, { role: 'assistant', content: 'a', reasoning_content: 'b' }] }, 'reasoning_content'],
  [{ messages: [ASK, { role: 'assistant', content: null }] }, 'give "content" or "tool_calls"'],
  [{ messages: [ASK, messages[1], { ...messages[2], name: 'other' }] }, 'messages.2.name'],
])('refuses a score line with %j', (fields, message) => {
  const line = JSON.stringify({ messages: [ASK], continuation: 'a', ...fields });
  expect(() => readScoreLines(line, 'it')).toThrow(message);
});

describe('a chat API is sent them natively:', () => {
  async function ask(name, baseUrl) {
    const model = await loadModel(name, { baseUrl });
    await collect(model.generate({ messages, tools }, { maxTokens: 8, temperature: 0, seed: [] }));
  }

  it('openai', async () => {
    const api = await mockApi('openai', ({ say }) => say('a'));
    await ask('openai:m', api.baseUrl);
    expect(api.requests[0].body).toMatchObject({ messages, tools });
  });

  it('anthropic', async () => {
    const api = await mockApi('anthropic', ({ say }) => say('a'));
    await ask('anthropic:m', api.baseUrl);
    const use = (id) => ({ type: 'tool_use', id, name: 'find' });
    const result = (id, content) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] });
    expect(api.requests[0].body).toMatchObject({
      tools: [{ name: 'find', input_schema: { type: 'object' } }],
      messages: [ASK, { content: [{ text: 'Looking.' }, use('a'), use('b')] }, result('b', 'B'), result('a', 'A')],
    });
    expect(api.requests[0].text).toMatch(/"input": \{"n": 1\.0\}.*"input": \{"n": 9007199254740993\}/);
  });

  it('ollama', async () => {
    const server = await mockServer({
      '/api/version': () => ({ version: '0.24.0' }),
      '/api/chat': () => ({ message: { content: 'a' }, done_reason: 'stop' }),
    });
    await ask('ollama:m', server.baseUrl);
    const calls = [{ function: { name: 'find', arguments: { n: 1 } } }, { id: 'b' }];
    expect(server.requests.at(-1).body).toMatchObject({
      tools,
      messages: [ASK, { tool_calls: calls }, { role: 'tool', tool_name: 'find' }, { content: 'A' }],
    });
  });
});
