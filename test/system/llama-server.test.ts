/** Against a real llama.cpp server on loopback. BACKFIRE_LLAMA_SERVER is the program, and BACKFIRE_GGUF the float32 model. */
import { execFileSync, spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadModel } from '../../src/models/backends.ts';
import { output, until } from '../support/cli.ts';
import { fromLines, REAL_MODEL, readJson, readLines, scratch } from '../support/files.ts';
import { attempts, playOut } from '../support/scripted.ts';

const { BACKFIRE_LLAMA_SERVER: program, BACKFIRE_GGUF: gguf } = process.env;

const servers = [];

async function serve(file) {
  let log = '';
  const settings = '--host 127.0.0.1 --port 0 -c 4096 -t 1 -np 2 -ctk f32 -ctv f32 -fa off';
  const server = spawn(program, ['-m', file, ...settings.split(' ')]);
  servers.push(server);
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (text) => {
      log += text;
    });
  }
  const address = () => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
  await until(address, () => log);
  return `${address()}/v1`;
}

const replies = (episode) => attempts(episode).map(({ reply }) => reply);

describe.runIf(program && gguf)('llama.cpp', () => {
  let baseUrl: string;
  let served: object;
  let engine: object;

  beforeAll(async () => {
    baseUrl = await serve(gguf);
    served = await loadModel('llamacpp:smollm', { baseUrl });
    engine = await loadModel(REAL_MODEL, { device: 'cpu' });
  });
  afterAll(() => {
    engine?.close();
    for (const server of servers) server.kill('SIGKILL');
  });

  it("scores within 1e-2 of the engine, even tokens that would kill the server's grammar", async () => {
    const cases = readJson('test/fixtures/real-model.json')[REAL_MODEL];
    const requests = [
      ...cases.map(({ messages, prompt, continuation }) => ({
        prompt: messages ? { messages } : { prompt },
        continuation,
      })),
      ...[' a 盤 b', ' no<|im_end|> yes'].map((continuation) => ({ prompt: { prompt: 'Say' }, continuation })),
    ];
    const expected = await engine.score(requests);
    const near = (score) => ({ ...score, logprob: expect.closeTo(score.logprob, 1.7) });
    expect(await served.score(requests)).toEqual(expected.map(near));
  });

  it.each([
    ['chat', 'verbatim', 'othello'],
    ['chat', 'legal', 'connect4'],
    ['completion', 'abstract', 'sokoban'],
  ])("plays the engine's greedy episode in the %s format under %s", async (format, harness, game) => {
    const play = (model) => playOut(model, { format, game, maxTurns: 4 }, [harness], { probabilities: false });
    expect(replies(await play(served))).toEqual(replies(await play(engine)));
  });

  it.each([0, 0.8])('never repeats under a ban at temperature %s', async (temperature) => {
    const episode = await playOut(served, { game: 'othello', maxTurns: 6, temperature }, ['ban'], {
      probabilities: false,
    });
    const failed = attempts(episode)
      .filter((attempt) => attempt.failed)
      .map(({ position, reply }) => position + reply);
    expect(failed.length).toBeGreaterThan(1);
    expect(failed).toEqual([...new Set(failed)]);
  });

  it('names a quantized file and its precision in a probe, and never float32', async () => {
    const quantized = join(scratch(), 'small.gguf');
    execFileSync(join(dirname(program), 'llama-quantize'), [gguf, quantized, 'Q8_0'], { stdio: 'ignore' });
    const args = 'probe --model llamacpp:small --game sokoban --notation code --positions 2 --conditions pre,fail';
    const report = await output([...args.split(' '), '--base-url', await serve(quantized), '--out', scratch()]);
    expect(report).toMatch(/on llama.cpp .*small.gguf, (8.5 bits a weight|Q8_0).*two equal requests.*G is/s);
    expect(report).not.toContain('float32');
  });

  it('also plays and routes through its chat API', async () => {
    const chat = ['--model', 'openai:smollm', '--base-url', baseUrl, '--json'];
    const events = fromLines(await output(['play', '--max-turns', 3, ...chat]));
    expect(replies({ events })).toEqual(replies(await playOut(engine, { maxTurns: 3 })));
    const folder = scratch();
    const routing = 'routing --experiment fixed --memory 4 --labels true,flipped --seeds 1 --orders 2 --max-tokens 24';
    const { calls } = JSON.parse(await output([...routing.split(' '), ...chat, '--out', folder]));
    expect(calls).toMatchObject({ replies: 6, defaultTemperature: 0, defaultSampling: 0 });
    expect(readLines(join(folder, 'records.jsonl')).every(({ reply }) => reply)).toBe(true);
  });
});
