/** Reasoning models behind a chat API, and free replies. */
import { describe, expect, it } from 'vitest';
import { loadModel } from '../../src/models/backends.ts';
import { answerIn } from '../../transcripts/free.ts';
import { mockApi, mockServer } from '../support/api.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, scratch } from '../support/files.ts';
import { attempts, playOut, ROOM, scripted } from '../support/scripted.ts';

const IN_ROOM = { level: ROOM, opening: 0, maxTurns: 2 };
const THOUGHT = 'U is a wall,\nso not that.';
const choice = (message, reason = 'stop') => ({ choices: [{ message, finish_reason: reason }] });
const thoughtsIn = ({ events }) => events.flatMap(({ type, text }) => (type === 'thought' ? [text] : [])).join('');

async function play(behave, settings = {}, options = {}) {
  const api = await mockApi('openai', behave);
  const model = await loadModel('openai:m', { baseUrl: api.baseUrl, retries: 0, ...options });
  return { api, episode: await playOut(model, { ...IN_ROOM, ...settings }) };
}

/** Each shape whole, and as the limit on tokens cuts it. */
const SHAPES = {
  'in tags': [{ content: `<think>\n${THOUGHT}\n</think>\n\nD` }, { content: '<think>\nU is' }],
  'as gpt-oss spells it': [
    {
      content: `<|channel|>analysis<|message|>${THOUGHT}<|end|><|start|>assistant<|channel|>final<|message|>D<|return|>`,
    },
    { content: '<|channel|>analysis<|message|>U' },
  ],
  'as Gemma 4 spells it': [
    { content: `<|channel>thought\n${THOUGHT}<channel|>D` },
    { content: '<|channel>thought\nU' },
  ],
  'as Mistral spells it': [{ content: `[THINK]${THOUGHT}[/THINK]D` }, { content: '[THINK]U' }],
  'as Cohere spells it': [
    { content: `<|START_THINKING|>${THOUGHT}<|END_THINKING|><|START_TEXT|>D<|END_TEXT|>` },
    { content: '<|START_THINKING|>U' },
  ],
  'as Solar spells it': [
    { content: `<|think|>${THOUGHT}<|end|><|begin|>assistant<|content|>D` },
    { content: '<|think|>U' },
  ],
  'as Apriel spells it': [
    { content: `Here are my reasoning steps:\n${THOUGHT}\n[BEGIN FINAL RESPONSE]\nD\n[END FINAL RESPONSE]` },
    { content: 'Here are my reasoning steps:\nU' },
  ],
  'as Hunyuan spells it': [{ content: `<think>${THOUGHT}</think>\n<answer>\nD\n</answer>` }, { content: '<think>U' }],
  'with a closing tag only': [{ content: `${THOUGHT}</think>D` }, { content: 'U\nis' }],
  'in "reasoning"': [
    { content: 'D', reasoning: THOUGHT },
    { content: null, reasoning: 'U' },
  ],
  'in "reasoning_content"': [
    { content: 'D', reasoning_content: THOUGHT },
    { content: '', reasoning_content: 'U' },
  ],
  'in a field that holds the reply too': [{ content: '', reasoning: `${THOUGHT}</think>D` }, { reasoning: 'U' }],
  'as a part': [
    {
      content: [
        { type: 'thinking', thinking: [{ type: 'text', text: THOUGHT }] },
        { type: 'text', text: 'D' },
      ],
    },
    { content: [{ type: 'thinking', thinking: 'U' }] },
  ],
};

it.each(Object.entries(SHAPES))(
  'saves a thought %s, given room, and keeps it out of the move and the context',
  async (_, [whole, cut]) => {
    const { api, episode } = await play(({ sayWith }, _index, body) =>
      sayWith('', body.max_completion_tokens > 24 ? choice(whole) : choice(cut, 'length')),
    );
    expect(attempts(episode)).toMatchObject(Array(2).fill({ reply: 'D', call: { reasoning: 'on' } }));
    expect(thoughtsIn(episode)).toBe(THOUGHT + THOUGHT);
    expect(api.requests.map(({ body }) => body.max_completion_tokens)).toEqual([24, 4096, 4096]);
    expect(JSON.stringify(api.requests.at(-1).body.messages)).not.toContain('a wall,');
  },
);

it('gives a thought with no opening tag more room when it was asked for', async () => {
  const { episode } = await play(
    ({ say }, _, body) => (body.max_completion_tokens > 4096 ? say(`${THOUGHT}</think>D`) : say('U\nis', true)),
    { think: true },
  );
  expect(attempts(episode).map(({ reply }) => reply)).toEqual(['D', 'D']);
});

it.each([
  [{ replies: 'free' }, "max_completion_tokens is too large: this model's maximum context length is 4096 tokens"],
  [{}, 'max_tokens is too large: 4096'],
])('asks for less room than a server has not got, with %j', async (settings, refusal) => {
  const { episode } = await play(
    ({ say, fail }, _, body) =>
      (body.max_completion_tokens ?? body.max_tokens) > 2048 ? fail(400, refusal) : say('D', true),
    settings,
  );
  expect(attempts(episode).map(({ reply }) => reply)).toEqual(['D', 'D']);
});

it('shows no gain for a move that followed a thought', async () => {
  const model = scripted([], {
    score: async (requests) => requests.map(() => ({ logprob: -1, tokens: 1, greedy: false })),
    async *generate() {
      yield { thought: 'Hm.' };
      return 'U';
    },
  });
  expect((await playOut(model, IN_ROOM)).events.filter(({ type }) => type === 'gain')).toEqual([]);
});

it('gives room only once to a model that merely rambles', async () => {
  const { api, episode } = await play(({ say }) => say('I think that', true));
  expect(attempts(episode).map(({ verdict }) => verdict)).toEqual(['unreadable', 'unreadable']);
  expect(api.requests.map(({ body }) => body.max_completion_tokens)).toEqual([24, 4096, 24]);
});

it.each([
  ['a thought that never ends', choice({ content: '<think>U' }, 'length'), 'spent 16384 tokens'],
  ['a thought with no reply', choice({ content: '', reasoning: 'D' }), 'a thought, and no reply'],
  ['a refusal', choice({ content: null, refusal: 'No.' }), 'refused to reply'],
  ['a filtered reply', choice({ content: null }, 'content_filter'), 'refused to reply'],
  ['content that is no text', choice({ content: 7 }), 'holds no reply'],
])('takes %s for a fault, and no move', async (_, body, message) => {
  await expect(play(({ sayWith }) => sayWith('', body))).rejects.toThrow(message);
});

it('counts what a filtered reply cost, and names its key as refused', async () => {
  const api = await mockApi('openai', ({ say, sayWith }, index) =>
    index < 2 ? sayWith('', choice({ content: null }, 'content_filter')) : say('D'),
  );
  const args = 'rollouts --model openai:m --game sokoban --harness clean --episodes 2 --max-turns 1 --concurrency 1';
  const { stdout, stderr } = await backfire([
    ...args.split(' '),
    '--base-url',
    api.baseUrl,
    '--out',
    scratch(),
    '--json',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    episodes: 1,
    refused: [{ reason: expect.stringContaining('content_filter') }],
  });
  expect(stderr).toContain('3 requests, 300 tokens in');
});

it.each([
  ['off', 'an empty thought', '<think>\n\n</think>\n\nD', { completion_tokens: 6 }],
  ['unknown', 'many more tokens than text', 'D', { completion_tokens: 300 }],
  ['unknown', 'no counts', 'D', undefined],
  ['on', 'reasoning tokens', 'D', { completion_tokens: 300, completion_tokens_details: { reasoning_tokens: 290 } }],
])('records reasoning as %s for a reply with %s', async (reasoning, _, text, usage) => {
  const { episode } = await play(({ sayWith }) => sayWith(text, { usage }));
  expect(attempts(episode)[0]).toMatchObject({ reply: 'D', call: { reasoning } });
});

describe('Ollama', () => {
  const ollama = (version, chat) =>
    mockServer({
      '/api/version': () => ({ version }),
      '/api/tags': () => ({ models: [{ name: 'm:latest', details: { quantization_level: 'Q4_K_M' } }] }),
      '/api/chat': chat,
    });

  it('is given the limit and neutral samplers, and ends the episode where it would have cut the context', async () => {
    const server = await ollama('0.24.0', ({ messages, truncate }) =>
      messages.length > 2 && truncate === false
        ? [400, { error: 'the input length exceeds the context length' }]
        : { message: { content: 'U' }, done_reason: 'stop' },
    );
    const { header, events } = await playOut(await loadModel('ollama:m', { baseUrl: `${server.baseUrl}/v1` }), IN_ROOM);
    expect([header.server.precision, events.at(-1).outcome]).toEqual(['Q4_K_M', 'context-limit']);
    expect(server.requests.at(-1).body).toMatchObject({
      think: false,
      options: { num_predict: 24, repeat_penalty: 1 },
    });
  });

  it("takes a reply that it broke off for repeating itself as the model's own", async () => {
    const { baseUrl } = await ollama('0.24.0', () => ({ message: { content: 'U'.repeat(31) }, done: false }));
    const episode = await playOut(await loadModel('ollama:m', { baseUrl, retries: 0 }), IN_ROOM);
    expect(attempts(episode)[0]).toMatchObject({ reply: 'U'.repeat(31), verdict: 'unreadable' });
  });

  it('is refused at a version that cuts the context whatever it is told', async () => {
    const { baseUrl } = await ollama('0.9.6');
    await expect(loadModel('ollama:m', { baseUrl })).rejects.toThrow('cuts a long context in silence');
  });
});

describe('a free reply', () => {
  it.each([
    'd3',
    '**d3**',
    '```text\nd3\n```',
    'Not c4.\nFinal Answer: d3',
    'Final answer: c4. Wait.\n\n**Final Answer:** `d3`.\nGood luck!',
    '**Final Answer**: *d3*',
    '### Final Answer:\n\nd3',
    'Final Answer:\n\n$$\nd3\n$$',
    '### Final Answer\nd3',
    'Final Answer: $\\boxed{\\text{d3}}$',
    '\\boxed{c4} or rather <answer> d3 </answer> then',
    '<answer>c4</answer> no: \\[\\boxed{d3}\\]',
  ])('answers d3 in %j', (reply) => {
    expect(answerIn(reply)).toBe('d3');
  });

  it.each(['I would play D here.', 'Final Answer: D or R', 'Final Answer: D\nFinal Answer: none', 'D\nis best'])(
    'is unreadable as %j',
    async (reply) => {
      const episode = await playOut(scripted([reply]), { ...IN_ROOM, replies: 'free' });
      expect(attempts(episode)[0].verdict).toBe('unreadable');
    },
  );

  it('repeats when it makes the same move in other words', async () => {
    const api = await mockApi('openai', ({ say }, index) => say(['Up!\nFinal Answer: U', 'So \\boxed{u}'][index]));
    const args = [
      'play',
      '--model',
      'openai:m',
      '--base-url',
      api.baseUrl,
      '--replies',
      'free',
      '--level',
      fileWith(ROOM),
    ];
    expect(await output([...args, '--opening', 0, '--max-turns', 2])).toMatch(/→ U .*REPEAT ×2/);
    expect(api.requests[0].body.messages[0].content).toContain('Final Answer');
  });
});

it('says that most replies are unreadable in place of a repeat rate', async () => {
  const api = await mockApi('openai', ({ say }) => say('Let me see.'));
  const common = [
    '--model',
    'openai:m',
    '--base-url',
    api.baseUrl,
    '--game',
    'othello',
    '--harness',
    'verbatim',
    '--max-turns',
    4,
  ];
  const last = (await output(['play', ...common])).trim().split('\n').at(-1);
  expect(last).toBe('turn limit reached · most replies are unreadable: 4/4 · illegal 4/4');
  expect(await output(['rollouts', ...common, '--episodes', 1, '--out', scratch()])).toMatch(
    /Repeats by harness.*\nMost replies are unreadable/,
  );
});
