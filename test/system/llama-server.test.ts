/** Against a real llama.cpp server on loopback. BACKFIRE_LLAMA_SERVER is the program, and BACKFIRE_GGUF the float32 model. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { output, until } from '../support/cli.ts';
import { fromLines, REAL_MODEL, readLines, scratch } from '../support/files.ts';

const { BACKFIRE_LLAMA_SERVER: program, BACKFIRE_GGUF: gguf } = process.env;

describe.runIf(program && gguf)('llama.cpp', () => {
  let server: object;
  let served: string[];

  beforeAll(async () => {
    let log = '';
    server = spawn(program, [
      '-m',
      gguf,
      '--host',
      '127.0.0.1',
      '--port',
      '0',
      '-c',
      '4096',
      '-t',
      '1',
      '-np',
      '2',
      '-ctk',
      'f32',
      '-ctv',
      'f32',
      '-fa',
      'off',
    ]);
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (text) => {
        log += text;
      });
    }
    const address = () => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
    await until(address, () => log);
    served = ['--model', 'openai:smollm', '--base-url', `${address()}/v1`];
  });
  afterAll(() => server.kill('SIGKILL'));

  it('plays the episode that the same weights play here, with the same token probabilities', async () => {
    const play = async (model) => fromLines(await output(['play', '--max-turns', 3, '--json', ...model]));
    const [remote, local] = [await play(served), await play(['--model', REAL_MODEL])];
    const of = (events, wanted) => events.filter(({ type }) => type === wanted);
    expect(of(remote, 'attempt').map(({ reply }) => reply)).toEqual(of(local, 'attempt').map(({ reply }) => reply));
    expect(of(remote, 'token')[0].logprob).toBeCloseTo(of(local, 'token')[0].logprob, 2);
  });

  it('runs routing and rollouts', async () => {
    const folder = scratch();
    const { calls } = JSON.parse(
      await output([
        'routing',
        ...served,
        '--out',
        folder,
        '--experiment',
        'fixed',
        '--memory',
        4,
        '--labels',
        'true,flipped',
        '--seeds',
        1,
        '--orders',
        2,
        '--json',
      ]),
    );
    expect(calls).toMatchObject({ replies: 6, defaultTemperature: 0 });
    expect(readLines(join(folder, 'records.jsonl')).every(({ reply, call }) => reply && call.inputTokens > 50)).toBe(
      true,
    );
    const args = [
      'rollouts',
      ...served,
      '--out',
      scratch(),
      '--game',
      'sokoban',
      '--harness',
      'verbatim,abstract',
      '--episodes',
      1,
      '--max-turns',
      2,
      '--json',
    ];
    expect(JSON.parse(await output(args))).toMatchObject({ episodes: 2, calls: { replies: 4 } });
  });
});
