/** vLLM and SGLang, on mocks. test/system has llama.cpp's real server. */

import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { conditionsNamed } from '../../harnesses/listed.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { gameProbe } from '../../src/experiments/probe/games.ts';
import { loadModel } from '../../src/models/backends.ts';
import { chainsOf, limiter, sendInOrder } from '../../src/models/remote/tokens/order.ts';
import { output } from '../support/cli.ts';
import { checkpoint, readJson, readLines, scratch, TINY } from '../support/files.ts';
import { expectClose, withModel } from '../support/oracle.ts';
import { complete } from '../support/runs.ts';
import { attempts, playOut, ROOM } from '../support/scripted.ts';
import { mockTokenServer } from '../support/token-servers.ts';

const expected = readJson(checkpoint('expected.json'));

let engine: object;
beforeAll(async () => {
  engine = await loadModel(TINY, { device: 'cpu' });
});
afterAll(() => engine.close());

async function served(kind, settings = {}, over = engine) {
  const { baseUrl } = await mockTokenServer(kind, over, settings);
  return loadModel(`${kind}:m`, { baseUrl: `${baseUrl}/v1` });
}

describe.each(['vllm', 'sglang'])('%s', (kind) => {
  it.each(['llama2', 'llama3'])("gives PyTorch's ids and scores for %s", (name) =>
    withModel(checkpoint(name), async (local) => {
      const model = await served(kind, {}, local);
      const requests = expected[name].map(({ messages, prompt, continuation }) => ({
        prompt: messages ? { messages } : { prompt },
        continuation,
      }));
      expectClose(await model.score(requests), expected[name]);
      expect((await model.tokenize(requests[0])).context).toEqual(expected[name][0].context);
    }),
  );

  it("plays the engine's episodes, with no penalty, under a ban and a list too", async () => {
    const play = (model) => playOut(model, { level: ROOM, opening: 0, maxTurns: 2 }, ['ban', 'legal']);
    // The tiny model's vocabulary is padded past its tokenizer's, and a server lists such tokens as alternatives.
    const plain = ({ events }) => JSON.stringify(events.map(({ alternatives, ...event }) => event));
    const near = (_, value) => (typeof value === 'number' ? expect.closeTo(value, 3) : value);
    expect(JSON.parse(plain(await play(await served(kind))))).toEqual(JSON.parse(plain(await play(engine)), near));
  });

  it("reports the model's own probabilities for tokens drawn at a temperature", async () => {
    const model = await served(kind);
    const prompt = { prompt: 'Move:' };
    const { value } = await model.generate(prompt, { maxTokens: 1, temperature: 3, seed: [1] }).next();
    const { context } = await engine.tokenize({ prompt, continuation: 'a' });
    const [[{ full }]] = await engine.run([
      { ids: Int32Array.from(context), wants: [{ at: context.length - 1, full: true }] },
    ]);
    expect([...full].some((logprob) => Math.abs(logprob - value.logprob) < 1e-5)).toBe(true);
    expect(value.alternatives.map(({ text }) => text)).not.toContain(value.text);
  });

  it("ends an episode at the server's window", async () => {
    const episode = await playOut(await served(kind, { window: 50 }));
    expect([attempts(episode), episode.events.at(-1).outcome]).toEqual([[], 'context-limit']);
  });
});

it.each([
  ['vllm', { ignored: ['logprob_token_ids'] }, 'ignores logprob_token_ids'],
  ['vllm', { ignored: ['logprobs'] }, 'is not what vllm:m needs'],
  ['vllm', { ignored: ['return_tokens_as_token_ids'] }, 'ignores return_tokens_as_token_ids'],
  ['vllm', { processed: true }, 'failed the self-check'],
  ['sglang', { ignored: ['logprob_start_len'] }, 'ignores logprob_start_len'],
  ['sglang', { ignored: ['top_logprobs_num'] }, 'ignores top_logprobs_num'],
])('refuses %s with %j', async (kind, settings, message) => {
  await expect(served(kind, settings)).rejects.toThrow(message);
});

it.each([
  ['vllm:tuned', '/v1/completions', { model: 'tuned' }],
  ['sglang:tuned', '/generate', { lora_path: 'tuned' }],
  ['sglang:m:tuned', '/generate', { lora_path: 'tuned' }],
])("asks for the adapter that %s names, within its base's window", async (name, route, fields) => {
  const [kind] = name.split(':');
  const adapters = [{ id: 'tuned', root: 'org/lora', parent: 'm', max_model_len: null }];
  const { baseUrl, requests } = await mockTokenServer(kind, engine, { adapters, window: 50 });
  const model = await loadModel(name, { baseUrl });
  const runs = requests.filter(({ path }) => path === route).map(({ body }) => body);
  expect(runs).toMatchObject(Array(Math.max(1, runs.length)).fill(fields));
  expect(model.info.server.file).toContain('org/lora');
  await expect(model.tokenize({ prompt: { prompt: '1 '.repeat(50) }, continuation: 'a' })).rejects.toThrow('is 50');
  await expect(loadModel(`${name}x`, { baseUrl })).rejects.toThrow('no model "tunedx"');
});

it('asks again after a malformed answer in the middle of a run', async () => {
  const requests = [{ prompt: { prompt: 'Move:' }, continuation: ' the box onto the goal' }];
  expectClose(await (await served('vllm', { malformedAt: 6 })).score(requests), await engine.score(requests));
});

it('refuses to resume a folder once the server holds another model', async () => {
  const experiment = await gameProbe({
    seed: 1,
    formats: ['chat'],
    notations: ['code'],
    games: ['sokoban'],
    sources: ['perturbed'],
    conditions: conditionsNamed(['pre']),
    added: [],
    catalog: BUILT_IN,
    positions: 1,
  });
  const folder = await complete(experiment, await served('vllm'));
  await expect(complete(experiment, await served('vllm', { root: 'org/other' }), { folder })).rejects.toThrow(
    "holds another model's records",
  );
});

it("joins turns that the server's template refuses, and says so", () =>
  withModel(checkpoint('gemma3'), async (local) => {
    const prompt = { messages: ['a', 'b'].map((content) => ({ role: 'user', content })) };
    expect(await (await served('vllm', {}, local)).noticesOn(prompt)).toEqual([expect.stringContaining('joined')]);
  }));

it('probes as the engine does in every format, and reports the server, what it was sent and how its scores move', async () => {
  const { baseUrl } = await mockTokenServer('sglang', engine);
  const [out, local] = [scratch(), scratch()];
  const args =
    'probe --game sokoban --notation code --positions 1 --format chat,completion,ragen --conditions pre,fail'.split(
      ' ',
    );
  const report = await output([...args, '--model', 'sglang:m', '--base-url', baseUrl, '--out', out]);
  await output([...args, '--model', TINY, '--out', local]);
  const records = (folder) =>
    readLines(join(folder, 'records.jsonl')).sort((a, b) =>
      `${a.format}${a.condition}${a.candidate}`.localeCompare(`${b.format}${b.condition}${b.candidate}`),
    );
  expectClose(records(out), records(local));
  expect(report).toMatch(
    /sglang:m on SGLang 1.0.1, org\/tiny, bfloat16\nIt was sent repetition_penalty 1.*two equal requests/s,
  );
  expect(report).not.toContain('float32');
});

describe('the order of requests', () => {
  const sequences = [
    [1, 2, 3, 9],
    [7, 8, 9, 1],
    [1, 2, 3, 4],
    [7, 8, 5, 5],
    [1, 2, 0, 0],
  ];

  it('keeps those with a shared beginning together', () => {
    expect(chainsOf(sequences)).toEqual([
      [4, 2, 0],
      [3, 1],
    ]);
  });

  it.each([
    [false, [[4, 3], [2, 1], [0]]],
    [
      true,
      [
        [4, 3],
        [2, 0, 1],
      ],
    ],
  ])('with a shared cache: %s', async (shared, waves) => {
    const seen = [];
    let wave: number[] | undefined;
    let over: Promise<void>;
    const send = (index) => {
      if (!wave) {
        wave = [];
        seen.push(wave);
        over = new Promise((done) =>
          setImmediate(() => {
            wave = undefined;
            done();
          }),
        );
      }
      wave.push(index);
      return over;
    };
    await sendInOrder(sequences, send, limiter(4), shared);
    expect(seen).toEqual(waves);
  });
});
