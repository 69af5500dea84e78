/** One bad key stops no other, no paid reply is lost, and output that was cut short is a failure. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mockApi } from '../support/api.ts';
import { backfire, MAIN, output, start, until } from '../support/cli.ts';
import { altered, fileWith, readLines, scratch, TINY, toLines } from '../support/files.ts';

const recordsIn = (folder) => readLines(join(folder, 'records.jsonl'));
const inShell = (script) => ({ command: ['bash', '-c', script, 'bash', process.execPath, MAIN] });

describe('a context that outgrows the window', () => {
  it('is named in the report, and the other items are scored', async () => {
    const item = (id, goal) => ({ item_id: id, goal, failed_action: 'find()', obs_fail: 'TypeError' });
    const items = fileWith(toLines([item('long', 'Find Ada. '.repeat(3000)), item('short', 'Find Bo.')]));
    const out = scratch();
    const args = ['probe', '--model', TINY, '--items', items, '--conditions', 'pre,fail', '--out', out, '--json'];
    const { refused, pooled, warnings } = JSON.parse(await output(args));
    expect(refused.map(({ key }) => key)).toEqual(Array(2).fill(expect.stringContaining('|long|')));
    expect(pooled.gain.n).toBe(1);
    expect(warnings.join()).toMatch(/refused 2 keys.*long.*tokens long/);
  });

  it('ends an episode with its own outcome, which keeps its turns', async () => {
    const model = altered('llama', { 'config.json': { max_position_embeddings: 900 } });
    const out = scratch();
    await output([
      'rollouts',
      '--model',
      model,
      '--game',
      'sokoban',
      '--harness',
      'verbatim',
      '--episodes',
      2,
      '--out',
      out,
    ]);
    expect(recordsIn(out).map(({ outcome, attempts }) => [outcome, attempts > 0])).toEqual(
      Array(2).fill(['context-limit', true]),
    );
  });
});

describe('a served model', () => {
  const served = (api, out) => ['--model', 'openai:local', '--base-url', api.baseUrl, '--out', out, '--json'];
  const rollouts = (api, out, ...more) => [
    ...['rollouts', ...served(api, out), '--game', 'othello', '--harness', 'verbatim'],
    ...['--episodes', 2, '--max-turns', 4, ...more],
  ];
  const routing = (api, out, ...more) => [
    ...['routing', ...served(api, out), '--experiment', 'fixed', '--labels', 'true', '--memory', 4],
    ...['--seeds', 1, '--orders', 3, '--concurrency', 1, ...more],
  ];

  it('is asked for no reply twice after a cap or a kill, and a merge says that the run is unfinished', async () => {
    const api = await mockApi('openai', ({ say }, index) => index === 5 || say('a1'));
    const out = scratch();
    await output(rollouts(api, out, '--max-calls', 3));
    expect((await backfire(['merge', out, '--out', scratch()])).stderr).toContain('unfinished for openai:local');
    const killed = start(rollouts(api, out, '--concurrency', 1));
    await until(() => api.requests.length === 6);
    killed.child.kill('SIGKILL');
    await killed.done;
    await output(rollouts(api, out));
    expect(api.requests).toHaveLength(8 + 1);
    expect(recordsIn(out)).toMatchObject(Array(2).fill({ attempts: 4, repeats: 3, calls: { replies: 4 } }));
  });

  it('finishes the other keys when one is refused for its length', async () => {
    const api = await mockApi('openai', ({ say, fail }, index) =>
      index === 1 ? fail(400, "This model's maximum context length is 4096 tokens.") : say('Fig'),
    );
    expect(JSON.parse(await output(routing(api, scratch())))).toMatchObject({
      trials: 5,
      refused: [{ reason: expect.stringContaining('maximum context length') }],
    });
  });

  it('leaves no part of a routing run out of the verdict when its every context is too long', async () => {
    const api = await mockApi('openai', ({ say, fail }, _, { messages }) =>
      messages[1].content.length > 700 ? fail(400, 'the maximum context length is 200 tokens') : say('Fig'),
    );
    const args = 'routing --model openai:local --labels true --memory 4,16 --seeds 1 --orders 1 --runs 1'.split(' ');
    expect(await output([...args, '--base-url', api.baseUrl, '--out', scratch()])).toMatch(
      /memory of 16: the test cannot tell.*\n *online: the test cannot tell, as no run reached/,
    );
  });

  it('is kept apart from another model under the same name', async () => {
    let model = 'first.gguf';
    const api = await mockApi('openai', ({ sayWith }) => sayWith('Fig', { model }));
    const [out, other] = [scratch(), scratch()];
    await output(routing(api, out, '--max-calls', 2));
    model = 'second.gguf';
    expect(await backfire(routing(api, out))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/"first.gguf" there, and as "second.gguf" here/),
    });
    expect(recordsIn(out)).toHaveLength(2);
    await output(routing(api, other));
    expect(JSON.parse(await output(['report', out, other, '--json'])).reports).toHaveLength(2);
    expect((await backfire(['merge', out, other, '--out', scratch()])).status).toBe(2);
  });

  it.each([null, 0])('stops under --max-cost when its token counts are %s', async (count) => {
    const usage = { prompt_tokens: count, completion_tokens: count };
    const api = await mockApi('openai', ({ sayWith }) => sayWith('Fig', { usage }));
    const { stderr } = await backfire(routing(api, scratch(), '--max-cost', 1, '--price-in', 1, '--price-out', 1));
    expect([stderr, api.requests.length]).toEqual([expect.stringContaining('does not count tokens'), 1]);
  });
});

describe('output', () => {
  it('that is cut short fails the command', async () => {
    const command = inShell(`ulimit -f 1; exec "$@" > ${join(scratch(), 'out')}`);
    expect(await backfire(['replay', 'replays/demo.jsonl', '--json'], command)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('standard output'),
    });
  });

  it('names the file that could not be written, and leaves no part of it', async () => {
    const folder = scratch();
    const args = ['report', 'test/fixtures/releases/a7476a5/probe', '--html', join(folder, 'page.html')];
    expect(await backfire(args, inShell('ulimit -f 1; exec "$@"'))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Cannot write .*page.*larger than/),
    });
    expect(readdirSync(folder, { recursive: true }).filter((name) => name.includes('.'))).toEqual([]);
  });

  it('that nobody reads any more does not stop a run', async () => {
    const out = scratch();
    const args = ['probe', '--model', TINY, '--game', 'sokoban', '--positions', 1, '--conditions', 'pre', '--out', out];
    expect((await backfire(args, inShell('set -o pipefail; "$@" 2>&1 | head -1'))).status).toBe(0);
    expect(recordsIn(out).length).toBeGreaterThan(0);
  });
});
