/** Tool calls in the replies that Backfire's own decoder writes. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sum } from '../../src/core/lists.ts';
import { loadModel } from '../../src/models/backends.ts';
import { decode } from '../../src/models/decoder.ts';
import { asFullModel } from '../../src/models/own.ts';
import { PLAIN_SPELLING } from '../../src/models/text/call-spelling.ts';
import { readReply } from '../../src/models/text/read-reply.ts';
import { sourceOfDistributions } from '../../src/models/token-source.ts';
import { withModel } from '../support/oracle.ts';
import { replyOf, scripted } from '../support/scripted.ts';
import { promptsOf, withTemplate } from '../support/templates.ts';
import { mockTokenServer } from '../support/token-servers.ts';

const parameters = { type: 'object', properties: { a: {}, b: {} } };
const tools = [{ type: 'function', function: { name: 'find', parameters } }];
const prompt = { messages: [{ role: 'user', content: 'Ada?' }], tools };
const pairs = ({ calls }) => calls.map((call) => [call.function.name, call.function.arguments]);

const FIND = '{"name": "find", "arguments": {"a":1.0}}';
const FOUND = ['find', '{"a":1.0}'];
const tagged = (text) => `<tool_call>\n${text}\n</tool_call>`;

it.each([
  [tagged(FIND), '', [FOUND]],
  [`First.\n${tagged(FIND)}\n${tagged(FIND)} Done.`, 'First.\nDone.', [FOUND, FOUND]],
  [tagged(`[${FIND}, ${FIND}]`), '', [FOUND, FOUND]],
  [`<tool_call>${FIND}<tool_call>${FIND}</tool`, '', [FOUND, FOUND]],
  [` ${FIND}\n`, '', [FOUND]],
  [`\`\`\`json\n[${FIND}]\n\`\`\``, '', [FOUND]],
  [tagged('{"arguments": "{\\"a\\":1.0}", "name": "find"}'), '', [FOUND]],
  [tagged('{"name": "find", "arguments": ""}'), '', [['find', '{}']]],
  [tagged('{"name": "find"}'), '', [['find', '{}']]],
  [tagged('{"name": "find", "a": 1}'), '', [['', '{"name": "find", "a": 1}']]],
  [tagged('find(a=1)') + tagged(FIND), '', [['', 'find(a=1)'], FOUND]],
  [tagged(`${FIND}\n{"name": `), '', [FOUND, ['', '{"name":']]],
  [tagged(`${FIND} and so on`), 'and so on', [FOUND]],
  ['So <tool_call>{"name": "fi', 'So', [['', '{"name": "fi']]],
])('reads %j', (written, words, calls) => {
  const reply = readReply(written);
  expect([reply.written, reply.words, pairs(reply)]).toEqual([written, words, calls]);
});

it.each([`Try ${FIND}`, `${FIND} would do.`, `So:\n\`\`\`\n${FIND}\n\`\`\``, '{"name": "Ada"}', '[]', '[1]', ''])(
  'finds no call in %j',
  (written) => expect(readReply(written)).toEqual({ written, words: written, calls: [] }),
);

it('keeps any arguments to the letter, and reads a reply that is cut anywhere', () => {
  const value = fc.oneof(fc.json(), fc.constantFrom('"</tool_call>"', '"<tool_call>\\\\"', '1.0', '"}\\""'));
  fc.assert(
    fc.property(value, fc.nat(), (json, cut) => {
      const written = tagged(`{"name": "find", "arguments": { "a" : ${json} }}`);
      expect(pairs(readReply(written + written))).toEqual(Array(2).fill(['find', `{ "a" : ${json} }`]));
      for (const [name, given] of pairs(readReply(written.slice(0, cut % written.length))))
        if (name) expect(given).toBe(`{ "a" : ${json} }`);
    }),
    { seed: 1 },
  );
});

const templateWith = (call) =>
  withTemplate(
    `{{ tools | tojson }}{% for m in messages %}<|turn|>{{ m.role }}:{{ m.content }}{% for c in m.tool_calls or [] %}${call
      .replace('NAME', '{{ c.function.name }}')
      .replace('ARGUMENTS', '{{ c.function.arguments | tojson }}')}{% endfor %}<|end|>{% endfor %}<|turn|>assistant:`,
  );

describe('the spelling is learned from the template', () => {
  it.each([
    tagged('{"name": "NAME", "arguments": ARGUMENTS }'),
    '{"name": "NAME", "parameters": ARGUMENTS }',
    '[TOOL_CALLS][{"name": "NAME", "arguments": ARGUMENTS, "id": "a"}]',
    '[TOOL_CALLS]NAME[ARGS]ARGUMENTS',
    '<function=NAME>ARGUMENTS</function>',
  ])('%j', async (form) => {
    const spelling = await promptsOf(templateWith(form)).spellingIn(prompt);
    const written = form.replace('NAME', FOUND[0]).replace('ARGUMENTS', FOUND[1]);
    expect(spelling.opening).toBe(form.split('NAME')[0]);
    expect(pairs(readReply(written + written, spelling))).toEqual([FOUND, FOUND]);
    expect(pairs(readReply(`${spelling.opening} I am sorry.`, spelling))).toEqual([['', expect.any(String)]]);
    expect(readReply('I would find it.', spelling).calls).toEqual([]);
  });

  it('or is plain text, where the template drops calls', async () => {
    expect(await promptsOf(templateWith('')).spellingIn(prompt)).toBe(PLAIN_SPELLING);
  });

  it('or is refused, so that calls are never taken for words', async () => {
    const form = '<call NAME>{% for k, v in c.function.arguments | items %}<{{ k }}>{{ v }}{% endfor %}';
    await expect(promptsOf(templateWith(form)).spellingIn(prompt)).rejects.toThrow('arguments in JSON');
  });

  it("or is refused, where the template drops calls and the tokenizer has LFM2's mark for them", async () => {
    const folder = templateWith('');
    writeFileSync(join(folder, 'added_tokens.json'), JSON.stringify({ '<|tool_call_start|>': 380 }));
    await expect(promptsOf(folder).spellingIn(prompt)).rejects.toThrow("Python's syntax");
  });
});

describe('under a constraint', () => {
  /** Writes letter by letter as a model that likes these replies, each a tenth as much as the last, and else spaces. */
  function write(replies, constraint, options) {
    const vocabulary = {
      isEnd: (id) => id === 0,
      has: () => true,
      continuation: (text) => [...Buffer.from(text)],
      decode: (ids) => String.fromCharCode(...ids),
    };
    async function nextRow(written, { ids = [] }) {
      const weights = Array.from({ length: 128 }, (_, id) => (id === 32 ? 1e-20 : 1e-30));
      for (const [rank, reply] of replies.entries())
        if (reply.startsWith(vocabulary.decode(written))) weights[reply.charCodeAt(written.length) || 0] += 0.1 ** rank;
      const total = weights.reduce((a, b) => a + b);
      const full = weights.map((weight) => Math.log(weight / total));
      const top = full.map((logprob, id) => ({ id, logprob })).sort((a, b) => b.logprob - a.logprob);
      return { top: top.slice(0, 6), logprobs: ids.map((id) => full[id]), full };
    }
    const calling = { spelling: PLAIN_SPELLING, tools, inputTokens: 9 };
    const generate = (_, all) => decode(sourceOfDistributions(vocabulary, nextRow), all, undefined, calling);
    return replyOf({ generate }, prompt, { maxTokens: 300, constraint: { kind: 'calls', ...constraint }, ...options });
  }
  const find = (given, name = 'find') => tagged(`{"name": "${name}", "arguments": ${given}}`);
  const FAILED = find('{"a": 1, "b": 2}');
  const OTHER = find('{"a": 3, "b": 2}');
  function refuses({ function: { name, arguments: given } }) {
    const { a, b, ...rest } = name === 'find' ? JSON.parse(given) : {};
    return a === 1 && b === 2 && Object.keys(rest).length === 0;
  }

  it("a required call begins with the opening, at the model's own probabilities", async () => {
    const { written, tokens, outputTokens } = await write(['Sorry.', FAILED], { required: true });
    expect([written, outputTokens]).toEqual([FAILED, FAILED.length + 1]);
    expect(tokens[0].logprob).toBeCloseTo(Math.log(1 / 11), 3);
    expect(tokens[0].alternatives[0]).toMatchObject({ text: 'S', refused: true });
  });

  it.each([
    ['its spacing or order', [find('{"a":1,"b":2}'), find('{"b": 2, "a": 1}'), OTHER], OTHER],
    ['other marks', ['{"name": "find", "arguments": {"a": 1, "b": 2}}', 'Sorry.'], 'Sorry.'],
    ['junk', [find('{"a": 1, "b": 2, "": 0}'), find('{"a": 1, "b": 2'), find('{}', 'fnd'), OTHER], OTHER],
    ['a call before it', [`${OTHER}\n${FAILED}`, OTHER], `${OTHER}\n`],
    ['words before it', [`Again. ${FAILED}`, `Again. ${OTHER}`], `Again. ${OTHER}`],
  ])('a ban is not got round by %s', async (_, liked, expected) => {
    const { written, tokens, outputTokens } = await write([FAILED, ...liked], { refuses });
    expect(written).toBe(expected);
    expect(tokens.map(({ text, end }) => (end ? '' : text)).join('')).toBe(expected);
    expect(tokens.some(({ alternatives }) => alternatives[0].refused)).toBe(true);
    expect(outputTokens).toBeGreaterThan(tokens.length + FAILED.length / 2);
  });

  it('a ban changes nothing where the model keeps to it', async () => {
    for (const liked of [OTHER, 'Sorry.', find('{}', 'fnd'), tagged('find(')])
      expect(await write([liked, FAILED], { refuses })).toEqual(await write([liked, FAILED], {}));
  });

  it('both hold when sampling', async () => {
    for (const seed of [1, 2, 3, 4]) {
      const options = { temperature: 1.5, seed: [seed] };
      expect((await write([FAILED, 'Sorry.', OTHER], { required: true, refuses }, options)).written).toBe(OTHER);
    }
  });

  it('a model with nothing else to write gives no call', async () => {
    expect(await write([FAILED], { required: true, refuses })).toMatchObject({ written: '', calls: [] });
  });
});

describe('on a checkpoint', () => {
  const onEngine = (work) => withModel(templateWith('<function=NAME>ARGUMENTS</function>'), work);
  const texts = ({ tokens }) => tokens.map(({ text }) => text);

  async function counting(model, ...request) {
    const before = await model.usage();
    return { ...(await replyOf(model, ...request)), passes: (await model.usage()).passes - before.passes };
  }

  it("a required call's opening takes one pass, has the scorer's probability, and is the same on a server", () =>
    onEngine(async (local) => {
      const options = { maxTokens: 1, constraint: { kind: 'calls', required: true } };
      await local.score([{ prompt, continuation: 'a' }]);
      const here = await counting(local, prompt, options);
      const request = { prompt, continuation: '<function=' };
      const [{ logprob, tokens }] = await local.score([request], { cache: false });
      const inputTokens = (await local.tokenize(request)).context.length;
      expect(here).toMatchObject({ written: '<function=', passes: 1, inputTokens, outputTokens: tokens });

      const served = await loadModel('vllm:m', { baseUrl: (await mockTokenServer('vllm', local)).baseUrl });
      const there = await replyOf(served, prompt, options);
      expect(there).toMatchObject({ written: here.written, calls: here.calls, inputTokens, outputTokens: tokens });
      for (const reply of [here, there])
        expect(sum(reply.tokens.map((token) => token.logprob))).toBeCloseTo(logprob, 2);
    }));

  it('drafts save passes, and change no token', () =>
    onEngine(async (model) => {
      const drafted = await counting(model, prompt, { maxTokens: 100 });
      const plain = await onEngine(async (fresh) =>
        counting(fresh, { prompt: await fresh.show(prompt) }, { maxTokens: 100 }),
      );
      expect(texts(drafted)).toEqual(texts(plain));
      expect(drafted.passes).toBeLessThan(plain.passes);
    }));
});

it("reads the text of a user's own model as plain calls, only where there are tools", async () => {
  const model = asFullModel(scripted([tagged(FIND)]));
  expect(pairs(await replyOf(model, prompt))).toEqual([FOUND]);
  expect((await replyOf(model, { ...prompt, tools: [] })).calls).toBeUndefined();
});
