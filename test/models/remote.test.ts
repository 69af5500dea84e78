import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadModel } from '../../src/models/backends.ts';
import { mockApi } from '../support/api.ts';
import { backfire } from '../support/cli.ts';
import { readLines, scratch } from '../support/files.ts';
import { attempts, playOut, ROOM } from '../support/scripted.ts';

const KEY = 'sk-test-0123456789';
const env = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };

async function oneTurn(vendor, behave, options = {}, settings = {}) {
  const api = await mockApi(vendor, behave);
  const model = await loadModel(`${vendor}:m`, { baseUrl: api.baseUrl, ...options });
  const episode = await playOut(model, { level: ROOM, opening: 0, maxTurns: 1, ...settings });
  return { api, episode, attempt: attempts(episode).at(-1) };
}

describe.each(['openai', 'anthropic'])('%s', (vendor) => {
  const routing = (api, out, ...more) =>
    backfire(
      [
        'routing',
        '--model',
        `${vendor}:m`,
        '--base-url',
        api.baseUrl,
        '--out',
        out,
        '--experiment',
        'fixed',
        '--memory',
        8,
        '--labels',
        'true',
        '--seeds',
        1,
        '--orders',
        6,
        '--json',
        ...more,
      ],
      { env },
    );
  const recordsIn = (folder) => readLines(join(folder, 'records.jsonl'));

  it('is sent temperature 0 where it has one, reasoning off, and neutral samplers where it is self-hosted', async () => {
    const { api, attempt, episode } = await oneTurn(vendor, ({ say }) => say('D\nbecause'));
    const { model, messages, system, ...sent } = api.requests[0].body;
    expect(sent).toEqual(
      vendor === 'openai'
        ? {
            max_completion_tokens: 24,
            temperature: 0,
            reasoning_effort: 'none',
            logprobs: true,
            top_logprobs: 5,
            chat_template_kwargs: { enable_thinking: false },
            ...episode.header.sampling,
            repetition_penalty: 1,
            repeat_penalty: 1,
            top_p: 1,
          }
        : { max_tokens: 24, thinking: { type: 'disabled' } },
    );
    expect(attempt).toMatchObject({
      reply: 'D',
      verdict: 'legal',
      call: { inputTokens: 100, reasoning: 'off', temperature: vendor === 'openai' ? 0 : 'server default' },
    });
  });

  it.each([
    ['a 500', ({ fail }) => fail(500)],
    ['a dropped connection', ({ drop }) => drop()],
    ['a body that breaks off', ({ tear }) => tear()],
    ['a body that never ends', ({ stall }) => stall()],
    ['an empty body', ({ blank }) => blank()],
    ['a body with no reply', ({ hollow }) => hollow()],
  ])('is asked again after %s', async (_, fault) => {
    const { api, attempt } = await oneTurn(vendor, (answer, index) => (index === 0 ? fault(answer) : answer.say('D')), {
      timeout: 2,
    });
    expect([api.requests.length, attempt.reply]).toEqual([2, 'D']);
  });

  it('waits out Retry-After', async () => {
    const { api } = await oneTurn(vendor, ({ say, fail }, index) =>
      index === 0 ? fail(429, 'slow down', { 'retry-after': '1' }) : say('D'),
    );
    expect(api.requests[1].at - api.requests[0].at).toBeGreaterThanOrEqual(1000);
  });

  it('takes an empty reply for an unreadable one, and never sends an empty message back', async () => {
    const { api, attempt } = await oneTurn(vendor, ({ say }) => say(''), {}, { maxTurns: 2 });
    expect(attempt.verdict).toBe('unreadable');
    expect(api.requests[1].body.messages.every(({ content }) => content.trim())).toBe(true);
  });

  it('gives room to reason when a reply is cut before it starts, and never scores such a reply', async () => {
    const { attempt } = await oneTurn(vendor, ({ say }, _, body) =>
      (body.max_tokens ?? body.max_completion_tokens) > 24 ? say('D') : say('', true),
    );
    expect(attempt).toMatchObject({ reply: 'D' });
    await expect(oneTurn(vendor, ({ say }) => say('', true))).rejects.toThrow('wrote no reply');
  });

  it('leaves a key missing when no reply comes, and fills it the next time', async () => {
    const api = await mockApi(vendor, ({ say, fail }, index) =>
      setTimeout(() => (index === 3 ? fail(503, `no ${KEY}`) : say('Fig')), 30),
    );
    const folder = scratch();
    const first = await routing(api, folder, '--retries', 0, '--concurrency', 3);
    expect([first.status, recordsIn(folder).length, api.mostAtOnce]).toEqual([1, 11, 3]);
    expect(first.stderr).toMatch(/lack of a reply: 1 of 12 trials.*12 requests, 1,100 tokens in and 22 out/s);
    expect(JSON.parse((await routing(api, folder)).stdout)).toMatchObject({
      trials: 12,
      calls: { replies: 12, inputTokens: 1200 },
    });
    expect([api.requests.length, recordsIn(folder).filter(({ choice }) => choice !== 'Fig')]).toEqual([13, []]);
    expect(Object.values(api.requests[0].headers).join()).toContain(KEY);
    expect(
      [first.stderr, ...readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))].join(),
    ).not.toContain(KEY);
  });

  it('stops at a fault of the account with no findings, and leaves the keys missing', async () => {
    const api = await mockApi(vendor, ({ say, fail }, index) =>
      index === 3 ? fail(400, 'Your credit balance is too low') : say('Fig'),
    );
    const folder = scratch();
    expect(await routing(api, folder, '--concurrency', 1)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('credit balance is too low'),
    });
    expect([api.requests.length, recordsIn(folder).length]).toEqual([4, 3]);
    expect(JSON.parse((await routing(api, folder)).stdout)).toMatchObject({ trials: 12 });
    expect(api.requests).toHaveLength(13);
  });

  it('stops cleanly at --max-calls and at --max-cost', async () => {
    const api = await mockApi(vendor, ({ say }) => say('Fig'));
    const folder = scratch();
    expect(await routing(api, folder, '--max-calls', 5)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Reached --max-calls 5'),
    });
    expect([api.requests.length, recordsIn(folder).length]).toEqual([5, 5]);
    await routing(api, folder, '--concurrency', 1, '--max-cost', 0.25, '--price-in', 1000, '--price-out', 0);
    expect(recordsIn(folder)).toHaveLength(8);
  });

  it('refuses up front what it cannot do', async () => {
    const api = await mockApi(vendor, ({ fail }) => fail(401, `bad key ${KEY.slice(0, 12)}`));
    const model = ['--model', `${vendor}:m`];
    const served = [...model, '--base-url', api.baseUrl];
    for (const [args, message] of [
      [['play', ...served, '--harness', 'verbatim,ban'], 'constrains the decoder'],
      [['rollouts', ...served, '--out', scratch(), '--harness', 'clean,legal'], 'constrains the decoder'],
      [['play', ...served, '--format', 'ragen'], 'takes whole chat messages only'],
      [['probe', ...model, '--out', scratch()], 'cannot score a given text'],
      [['play', ...served, '--max-cost', 1], 'needs your prices'],
      ...(vendor === 'anthropic' ? [[['play', ...served, '--temperature', 1], 'takes no temperature']] : []),
    ]) {
      expect(await backfire(args, { env })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    }
    expect(api.requests).toEqual([]);
    expect(await backfire(['play', ...served], { env })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^(?!.*sk-test).*refused the key.*bad key \[key\]/s),
    });
  });
});

it('leaves out each parameter that a server refuses, and records that its default applied', async () => {
  const picky = ({ say, fail }, _, body) => {
    const refused = ['temperature', 'reasoning_effort', 'logprobs'].find((name) => name in body);
    return refused ? fail(400, `Unsupported parameter: '${refused}'`) : say('D');
  };
  const { api, attempt } = await oneTurn('openai', picky, {}, { maxTurns: 2 });
  expect([api.requests.length, attempt.call]).toMatchObject([
    5,
    { temperature: 'server default', reasoning: 'server default' },
  ]);
  await expect(oneTurn('openai', picky, {}, { temperature: 0.5 })).rejects.toThrow('takes no temperature');
});

it('shows token probabilities where the server returns them, and no placeholder', async () => {
  const content = [
    {
      token: 'D',
      logprob: -0.5,
      top_logprobs: [
        { token: 'D', logprob: -0.5 },
        { token: 'U', logprob: -1 },
      ],
    },
    { token: '.', logprob: -9999 },
  ];
  const { episode } = await oneTurn('openai', ({ say }) => say('D.', false, { content }));
  expect(episode.events.filter(({ type }) => type === 'token')).toMatchObject([
    { logprob: -0.5, alternatives: [{ text: 'U', logprob: -1 }] },
    { logprob: undefined },
  ]);
});
