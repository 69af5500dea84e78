/** The expected values are the Rust tokenizer's and jinja2's: see bench/oracles/text_values.py. */
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { chunks } from '../../src/core/lists.ts';
import { resolveCheckpoint } from '../../src/engine/checkpoint/resolve.ts';
import { ModelTokenizer } from '../../src/models/text/tokenizer.ts';
import { backfire } from '../support/cli.ts';
import { checkpoint, fromLines, REAL_MODEL, readJson, scratch, toLines } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { promptsOf, withTemplate } from '../support/templates.ts';

const oracle = readJson('test/fixtures/text.json');
const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 8);
const user = (content) => ({ role: 'user', content });

const render = (source, messages, more) => promptsOf(withTemplate(source)).render({ messages, ...more });

function expectIds(tokenizer, ids) {
  const expected = ids.split(' ');
  expect(oracle.texts.filter((text, index) => digest(`${tokenizer.encode(text)}`) !== expected[index])).toEqual([]);
}

afterEach(() => vi.useRealTimers());

it.each(oracle.real)('splits text from all of Unicode as Rust does: $name', async ({ changes, ids }) => {
  const { folder } = await resolveCheckpoint(REAL_MODEL);
  const own = scratch();
  writeFileSync(
    join(own, 'tokenizer.json'),
    JSON.stringify({ ...readJson(join(folder, 'tokenizer.json')), ...changes }),
  );
  expectIds(new ModelTokenizer([own, folder]), ids);
});

it.each(oracle.tiny)('splits it as Rust does with byte fallback: $name', ({ name, ids }) => {
  expectIds(new ModelTokenizer([checkpoint(name)]), ids);
});

it('scores a fraction as PyTorch does', () =>
  withModel(REAL_MODEL, async (model) => {
    const request = { prompt: { prompt: 'Add' }, continuation: ' ½ cup' };
    expect((await model.tokenize(request)).continuation).toEqual([216, 16738, 7118]);
    expect((await model.score([request]))[0].logprob).toBeCloseTo(-17.943, 2);
  }));

it.each(oracle.templates)('renders $source as jinja2 does', async ({ source, texts }) => {
  const prompts = promptsOf(withTemplate(source));
  const roles = ['system', 'user', 'assistant', 'user'];
  const rendered = await Promise.all(
    chunks(oracle.texts.slice(0, 400), 4).map((contents) =>
      prompts.render({ messages: contents.map((content, index) => ({ role: roles[index], content })) }),
    ),
  );
  expect(rendered.map(({ text }) => digest(text))).toEqual(texts.split(' '));
  expect(rendered.flatMap(({ notices }) => notices)).toEqual([]);
});

it('writes the same date under any clock, and turns thinking off', async () => {
  const source =
    "{% if strftime_now is defined and not enable_thinking %}{{ strftime_now('%d %b %Y') }}{% endif %}{{ messages[0].content }}";
  for (const now of ['2025-01-02', '2031-11-30']) {
    vi.setSystemTime(now);
    expect((await render(source, [user('!')])).text).toBe('26 Jul 2024!');
  }
});

it('opens the thought when thinking is asked for, where the template has a switch for it', async () => {
  const ending = async (name) =>
    (await promptsOf(checkpoint(name)).render({ messages: [user('a')], think: true })).text.split('assistant')[1];
  expect([await ending('qwen3'), await ending('llama')]).toEqual(['\n<think>\n', '\n']);
});

describe('the reply begins', () => {
  /** `asking` ends the prompt, and `showing` stands before an earlier reply. */
  async function ending(asking, showing, more) {
    const source = `{% for m in messages %}<{{ m.role }}>{{ '${showing}' if m.role == 'assistant' }}{{ m.content }}{% endfor %}<assistant>{{ '${asking}' }}`;
    const { text, notices } = await render(source, [user('a')], more);
    return [text.slice('<user>a<assistant>'.length), notices.length];
  }
  const [ANALYSIS, FINAL] = ['analysis', 'final'].map((name) => `<|channel|>${name}<|message|>`);

  it.each([
    ['[THINK]', '', '[THINK][/THINK]'],
    ['<|channel>thought\n', '', '<|channel>thought\n<channel|>'],
    ['<seed:think>', '', '<seed:think>\n</seed:think>\n\n'],
    [ANALYSIS, FINAL, `${ANALYSIS}<|end|><|start|>assistant${FINAL}`],
    ['', FINAL, FINAL],
    ['', '<|unheard_of|>', '<|unheard_of|>'],
  ])('where the template leaves %j short of it, with a notice', async (asking, showing, expected) => {
    expect(await ending(asking, showing)).toEqual([expected, 1]);
  });

  it.each([
    ['<|channel>thought\n<channel|>', ''],
    ['<ponder></ponder>', ''],
    ['', ' '],
  ])("at the prompt's end after %j", async (asking, showing) => {
    expect(await ending(asking, showing)).toEqual([asking, 0]);
  });

  it('only after the thought when one is asked for, so nothing is scored', async () => {
    const request = { prompt: { messages: [user('a')], think: true }, continuation: 'U' };
    await expect(promptsOf(checkpoint('qwen3')).spell(request)).rejects.toThrow('With thinking on');
  });

  it("after a thought in the maker's spelling, when one is asked for", async () => {
    expect(await ending('', FINAL, { think: true })).toEqual([ANALYSIS, 0]);
  });

  it.each(['<ponder>\n', 'My reasoning:\n'])(
    'nowhere that is known after %j, so the prompt is refused',
    async (asking) => {
      await expect(ending(asking, '')).rejects.toThrow('where a reply begins cannot be found');
    },
  );
});

describe('a template that does not take the messages as they are', () => {
  const messages = [{ role: 'system', content: 'rules' }, user('board'), user('[attempt 1 failed]')];
  const listing = '{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}<assistant>';
  const thinking = `${listing}<think>\n\n`;

  it('gets two user turns joined, and says so', async () => {
    expect(await promptsOf(checkpoint('gemma3')).render({ messages })).toEqual({
      text: expect.stringContaining('system\nrules<|end|>\n<|turn|>user\nboard\n\n[attempt 1 failed]<|end|>'),
      notices: [expect.stringContaining('joined')],
    });
  });

  it.each([
    ['raises', `{% if messages[0].role == 'system' %}{{ raise_exception('no system') }}{% endif %}${listing}`],
    ['drops it', listing.replace('in messages', "in messages if m.role != 'system'")],
  ])('gets the system prompt in the user turn when it %s, and says so', async (_, source) => {
    expect(await render(source, messages)).toEqual({
      text: '<user>rules\n\nboard\n\n[attempt 1 failed]<assistant>',
      notices: [expect.stringContaining('system turn')],
    });
  });

  it.each([
    ["{{ raise_exception('never') }}", 'refuses these messages: never'],
    ['{{ messages[-1].content }}', 'leaves one of them out'],
    ['{{ messages | batch(2) }}', 'cannot be rendered faithfully'],
    ['{% if %}', 'cannot be rendered faithfully'],
  ])('is refused by its cause: %s', async (source, cause) => {
    await expect(render(source, [user('a'), { role: 'assistant', content: 'b' }, user('c')])).rejects.toThrow(cause);
  });

  it("has its open thought closed, unless the prefill is the caller's own thought", async () => {
    expect((await render(thinking, [user('a')])).text).toBe('<user>a<assistant><think>\n\n</think>\n\n');
    expect(await render(thinking, [user('a')], { prefill: 'Hm.</think>' })).toEqual({
      text: '<user>a<assistant><think>\nHm.</think>',
      notices: [],
    });
    expect((await render('{{ messages[0].content }}', [user('<think>')])).text).toBe('<think>');
  });

  it('is spoken of by score, in an episode and in a report', async () => {
    const [model, out] = [['--model', withTemplate(thinking)], scratch()];
    const [scored, played] = await Promise.all([
      backfire(['score', '-', ...model], { input: toLines([{ messages, continuation: 'U' }]) }),
      backfire(['play', ...model, '--max-turns', 2, '--json']),
      backfire(['probe', ...model, '--game', 'sokoban', '--positions', 1, '--conditions', 'pre', '--out', out]),
    ]);
    expect(scored.stderr).toContain('the thought is closed');
    expect(fromLines(played.stdout).filter(({ type }) => type === 'notice')).toMatchObject([
      { message: expect.stringContaining('the thought is closed') },
    ]);
    expect((await backfire(['report', out])).stdout).toMatch(/the thought is\sclosed/);
  });
});
