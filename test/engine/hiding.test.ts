/** Hiding text from attention, in the engine and in `score`. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { score } from '../../src/index.ts';
import { loadModel } from '../../src/models/backends.ts';
import { backfire, output } from '../support/cli.ts';
import { checkpoint, fromLines, readJson, TINY, toLines } from '../support/files.ts';
import { expectClose, withModel } from '../support/oracle.ts';
import { replyOf } from '../support/scripted.ts';
import { mockTokenServer } from '../support/token-servers.ts';

const expected = readJson('test/fixtures/hiding.json');
const requestOf = ({ messages, prompt, continuation, hide }) => ({
  prompt: messages ? { messages } : { prompt },
  continuation,
  hide,
});
const { messages } = expected[TINY].at(-1);
const plain = { prompt: { messages }, continuation: 'd3 up' };

it.each(Object.keys(expected))("gives PyTorch's scores on %s", (name) =>
  withModel(name, async (model) => {
    const requests = expected[name].map(requestOf);
    expectClose(await model.score(requests), expected[name]);
    expectClose(await model.score(requests.slice(-2), { cache: false }), expected[name].slice(-2));
  }),
);

it.each([4096, 60])('leaves no trace in a cache of %i tokens, in any order', (cacheTokens) => {
  const head = fc.tuple(fc.nat(1), fc.nat(1));
  const hide = fc.record(
    { message: fc.nat(3), heads: fc.array(head), replyOnly: fc.boolean() },
    { requiredKeys: ['message'] },
  );
  const batch = fc.array(fc.array(hide, { maxLength: 2 }), { minLength: 1, maxLength: 6 });
  const property = (model) =>
    fc.asyncProperty(batch, async (hides) => {
      const requests = hides.map((each) => ({ ...plain, hide: each }));
      expectClose(await model.score(requests), await model.score(requests, { cache: false }));
    });
  return withModel(TINY, (model) => fc.assert(property(model), { numRuns: 25 }), { cacheTokens });
});

it('computes only the reply anew for each head, and all heads in one pass', () =>
  withModel(TINY, async (model) => {
    const [{ tokens }] = await model.score([plain]);
    const before = await model.usage();
    await model.score([0, 1].map((head) => ({ ...plain, hide: { message: 2, heads: [[1, head]], replyOnly: true } })));
    expect(await model.usage()).toMatchObject({ passes: before.passes + 1, tokens: before.tokens + 2 * tokens });
  }));

it('makes the hidden text count for nothing, in a score and in a reply', () =>
  withModel(TINY, async (model) => {
    const after = (content, hide) => ({ messages: messages.with(2, { role: 'assistant', content }), hide });
    const firstToken = async (prompt) => (await replyOf(model, prompt, { maxTokens: 1 })).tokens[0].logprob;
    const [one, two] = await model.score(
      ['1', '2'].map((text) => ({ ...plain, prompt: after(text, [{ message: 2 }]) })),
    );
    expect(one.logprob).toBeCloseTo(two.logprob, 4);
    expect(await firstToken(after('1', [{ message: 2 }]))).toBeCloseTo(
      await firstToken(after('2', [{ message: 2 }])),
      4,
    );
    expect(await firstToken(after('1'))).not.toBeCloseTo(await firstToken(after('2')), 4);
  }));

it("hides a message's calls with it, or one of them alone", () =>
  withModel(TINY, async (model) => {
    const call = (id, name) => ({ id, type: 'function', function: { name, arguments: '{"to": "Ada"}' } });
    const reply = { role: 'assistant', content: 'Both.', tool_calls: [call('a', 'find'), call('b', 'mail')] };
    const results = ['a', 'b'].map((id) => ({ role: 'tool', content: 'No.', tool_call_id: id }));
    const prompt = { messages: [messages[1], reply, ...results] };
    const text = await model.show(prompt);
    const hiddenBy = async (hide) =>
      (await model.tokenize({ ...plain, prompt, hide })).hidden.map(({ characters }) => text.slice(...characters));
    const spelled = (name) => `${name}", "arguments": {"to": "Ada"`;
    expect(await hiddenBy({ message: 1 })).toEqual(['Both.', spelled('find'), spelled('mail')]);
    expect(await hiddenBy({ message: 1, call: 1 })).toEqual([spelled('mail')]);
    expect(await hiddenBy({ message: 3 })).toEqual(['No.']);
  }));

it('is a field of a score line, alone or as a list', async () => {
  const cases = expected[TINY];
  const lines = cases.map(({ logprob, hide, ...line }) => ({ ...line, hide: hide.length > 1 ? hide : hide[0] }));
  expectClose(fromLines(await output(['score', '-', '--model', TINY], { input: toLines(lines) })), cases);
});

it.each([
  [{ message: 4 }, 'no message 4 to hide. They count from 0 to 3'],
  [{}, '"hide" takes "message"'],
  [{ message: 2, from: 1 }, 'no "from" or "to"'],
  [{ message: 2, call: 0 }, 'Message 2 has no call 0'],
  [{ message: 2, heads: [[2, 0]] }, 'no head [2, 0]. Its layers count from 0 to 1'],
  [{ message: 2, heads: [[0, 0.5]] }, 'no head [0, 0.5]'],
])('refuses %j', (hide, cause) =>
  withModel(TINY, (model) => expect(model.score([{ ...plain, hide }])).rejects.toThrow(cause)),
);

it.each([
  [{ messages, hide: { mesage: 1 } }, 'mesage'],
  [{ messages, hide: { message: 1, heads: [1, 0] } }, 'a head is [layer, head]'],
  [{ prompt: 'Move:', hide: { message: 0 } }, 'In plain text'],
])('names the line of a bad request: %#', async (line, cause) => {
  const { status, stderr } = await backfire(['score', '-', '--model', TINY], {
    input: toLines([{ ...line, continuation: 'U' }]),
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(stderr).toContain('line 1');
});

it.each(['lfm2', 'qwen3_5', 'granite4-mamba'])('is refused by %s, some of whose layers have no attention', (name) =>
  withModel(checkpoint(name), async (model) => {
    const hide = [{ message: 2 }];
    const refusal = 'cannot hide tokens from attention. Use a local model with attention in every layer.';
    expect(model.can.hide).toBe(false);
    await expect(model.score([{ ...plain, hide }])).rejects.toThrow(refusal);
    await expect(replyOf(model, { messages, hide })).rejects.toThrow(refusal);
  }),
);

it("is refused by a server, and by a user's own model", () =>
  withModel(TINY, async (engine) => {
    const { baseUrl } = await mockTokenServer('vllm', engine, {});
    const served = await loadModel('vllm:m', { baseUrl: `${baseUrl}/v1` });
    const own = { info: { model: 'own' }, score: async () => [] };
    const hide = [{ message: 2 }];
    await expect(served.score([{ ...plain, hide }])).rejects.toThrow('cannot hide tokens from attention');
    await expect(replyOf(served, { messages, hide })).rejects.toThrow('cannot hide tokens from attention');
    await expect(score(own, [{ ...plain, hide }])).rejects.toThrow('cannot hide tokens from attention');
  }));
