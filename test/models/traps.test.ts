/** Faults that other scorers have had. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ModelTokenizer } from '../../src/models/text/tokenizer.ts';
import { altered, checkpoint, fileWith, REAL_MODEL, TINY } from '../support/files.ts';
import { expectClose, withModel } from '../support/oracle.ts';
import { collect } from '../support/scripted.ts';
import { promptsOf } from '../support/templates.ts';

const tokenizerOf = (name) => new ModelTokenizer([checkpoint(name)]);
const user = (content) => ({ role: 'user', content });
const GREEDY = { maxTokens: 8, temperature: 0, seed: [] };

it('scores exactly the continuation, whatever stands at the join', () =>
  withModel(REAL_MODEL, async (model) => {
    const spelled = async (request) => model.tokenizer.decode((await model.tokenize(request)).continuation);
    expect(await spelled({ prompt: { prompt: 'Ans' }, continuation: 'wer' })).toBe('wer');
    expect(await spelled({ prompt: { messages: [user('Move?')] }, continuation: 'Up' })).toBe('Up');
    const [trailing, leading] = await model.score([
      { prompt: { prompt: 'Move: ' }, continuation: 'Up' },
      { prompt: { prompt: 'Move:' }, continuation: ' Up' },
    ]);
    expect(trailing).toEqual(leading);
    await expect(model.score([{ prompt: { prompt: '' }, continuation: 'a' }])).rejects.toThrow('no BOS token');
    await expect(model.score([{ prompt: { prompt: 'a ' }, continuation: '' }])).rejects.toThrow('nothing to score');
  }));

describe.each(['llama', 'llama2', 'gemma3'])('the tokenizer of %s', (name) => {
  it.each(['U', ' U', '# . . #', " don't , .", '\n\nd3', 'café √ 盤'])('spells %j and adds no space', (text) => {
    const tokenizer = tokenizerOf(name);
    expect(tokenizer.decode(tokenizer.continuation(text))).toBe(text);
  });
});

it('has exactly one BOS token', async () => {
  const prompts = promptsOf(checkpoint('llama3'));
  for (const prompt of [{ messages: [user('a')] }, { prompt: 'a' }, { prompt: '<s>a' }, { prompt: '' }])
    expect((await prompts.spell({ prompt, continuation: 'a' }))[0].match(/<s>/g)).toEqual(['<s>']);
});

it('prefers chat_template.jinja to the older place, and says when there is none', async () => {
  const prompt = { messages: [user('a')] };
  const folder = altered('llama', { 'tokenizer_config.json': { chat_template: 'old' } });
  expect((await promptsOf(folder).render(prompt)).text).toContain('<|turn|>user');
  await withModel(checkpoint('gpt2'), (model) => expect(model.show(prompt)).rejects.toThrow('--format completion'));
});

it("takes an adapter's template before its base's, wherever each is kept", () => {
  const adapter = dirname(fileWith('{"chat_template": "own"}', 'tokenizer_config.json'));
  expect(new ModelTokenizer([adapter, TINY]).template.apply({ messages: [] }, false)).toBe('own');
});

it('adds a special token that only the settings name, under the id that transformers gives it', () => {
  const folder = altered('llama', { 'tokenizer_config.json': { pad_token: '<x>' } });
  expect(new ModelTokenizer([folder]).encode('the<|end|><x>')).toEqual([267, 1, 370]);
});

it("is right when one turn's prompt is no prefix of the next", () =>
  withModel(checkpoint('qwen3'), async (model) => {
    const first = [user('Your move.')];
    for (const messages of [first, [...first, { role: 'assistant', content: 'U' }, user('No.')]]) {
      const requests = [{ prompt: { messages }, continuation: 'U up' }];
      expect(await model.show({ messages })).toMatch(/<\/think>\n\n$/);
      expectClose(await model.score(requests), await model.score(requests, { cache: false }));
    }
  }));

it('gives the same scores in either order', async () => {
  const requests = ['', ' onto the goal'].map((more) => ({
    prompt: { prompt: `push the box${more}` },
    continuation: ' onto the goal.',
  }));
  const inOrder = (order) =>
    withModel(TINY, async (model) => [await model.score([order[0]]), await model.score([order[1]])].flat());
  expectClose(await inOrder(requests), (await inOrder(requests.toReversed())).toReversed());
});

it("decodes the raw argmax, whatever the checkpoint's own sampling defaults", async () => {
  const write = (name) => withModel(name, (model) => collect(model.generate({ prompt: 'the box the box' }, GREEDY)));
  const tokens = await write(
    altered('llama', { 'generation_config.json': { repetition_penalty: 9, do_sample: true, temperature: 5 } }),
  );
  expect(tokens).toEqual(await write(TINY));
  for (const { logprob, alternatives } of tokens) expect(logprob).toBeGreaterThanOrEqual(alternatives[0].logprob);
});

it('writes the same reply with guesses, in fewer passes', async () => {
  const write = (guesses) =>
    withModel(REAL_MODEL, async (model) => ({
      texts: (await collect(model.generate({ prompt: 'one, two, three,' }, { ...GREEDY, maxTokens: 4, guesses }))).map(
        ({ text }) => text,
      ),
      passes: (await model.usage()).passes,
    }));
  const plain = await write([]);
  expect(plain.passes).toBe(4);
  expect(await write([' nine, ten', plain.texts.join('')])).toEqual({ texts: plain.texts, passes: 1 });
});

it('stops on scores that are not numbers', async () => {
  const path = join(altered('llama'), 'model.safetensors');
  const weights = readFileSync(path);
  writeFileSync(path, weights.fill(0xff, weights.length - 2));
  await withModel(join(path, '..'), (model) =>
    expect(model.score([{ prompt: { prompt: 'a' }, continuation: 'b' }])).rejects.toThrow('not finite'),
  );
});
