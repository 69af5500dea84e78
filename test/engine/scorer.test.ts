import { execFileSync } from 'node:child_process';
import { expect, it, onTestFinished, vi } from 'vitest';
import { start, until } from '../support/cli.ts';
import { checkpoint, TINY, toLines } from '../support/files.ts';
import { expectClose, withModel } from '../support/oracle.ts';
import { expectCachedEqualsPlain } from '../support/sequences.ts';

const after = (prompt, continuation = ' U') => ({ prompt: { prompt }, continuation });

it.each([
  ['llama', 4096],
  ['llama', 60],
  ['llama', 0],
  ['gemma3', 200],
])('scores as the plain pass does, on %s with room for %i tokens', (name, cacheTokens) =>
  withModel(checkpoint(name), (model) => expectCachedEqualsPlain(model, model, 40), { cacheTokens }),
);

it('computes a shared prefix once, and nothing for a question asked again', () =>
  withModel(TINY, async (model) => {
    const requests = [' U', ' 1 2', ' 1 3'].map((move) => after('Move: U\n'.repeat(20), move));
    const tokenized = await Promise.all(requests.map((request) => model.tokenize(request)));
    const sequences = tokenized.map(({ context, continuation }) => [...context, ...continuation.slice(0, -1)]);
    const nodes = new Set(sequences.flatMap((ids) => ids.map((_, end) => `${ids.slice(0, end + 1)}`)));
    await model.score(requests);
    expect(await model.usage()).toMatchObject({ passes: 1, tokens: nodes.size });
    await model.score(requests.toReversed());
    expect(await model.usage()).toMatchObject({ passes: 1 });
  }));

it('keeps its cache within the limit', () =>
  withModel(
    TINY,
    async (model) => {
      await model.score(Array.from({ length: 200 }, (_, index) => after(`${index} ${'the box '.repeat(20)}`)));
      expect((await model.usage()).cachedBytes).toBeLessThanOrEqual(0.05 * 2 ** 20);
    },
    { cacheMb: 0.05 },
  ));

it('can be cancelled between passes, and is right afterwards', () =>
  withModel(TINY, async (model) => {
    const requests = Array.from({ length: 300 }, (_, index) => after(`${index} ${'12345 '.repeat(100)}`));
    const abort = new AbortController();
    await expect(model.score(requests, { signal: abort.signal, onProgress: () => abort.abort() })).rejects.toThrow(
      /abort/,
    );
    expect((await model.usage()).passes).toBeLessThan(300);
    expectClose(await model.score(requests.slice(0, 12)), await model.score(requests.slice(0, 12), { cache: false }));
  }));

const alive = (pid) =>
  execFileSync('ps', ['-A', '-o', 'pid=,stat='])
    .toString()
    .split('\n')
    .some((line) => new RegExp(`^\\s*${pid} +[^Z ]`).test(line));

async function busyEngine() {
  const input = toLines(
    Array.from({ length: 500 }, (_, index) => ({ prompt: `${index} ${'12345 '.repeat(400)}`, continuation: 'U' })),
  );
  const running = start(['score', '-', '--model', TINY, '--no-cache'], { input });
  await until(() => running.result.stderr.includes('float32 on'));
  return { ...running, engine: Number(execFileSync('pgrep', ['-P', `${running.child.pid}`]).toString()) };
}

it('ends when its parent is killed', async () => {
  const { child, engine } = await busyEngine();
  expect(alive(engine)).toBe(true);
  child.kill('SIGKILL');
  await until(() => !alive(engine));
});

it('turns a native crash into an error in the parent', async () => {
  const { done, engine } = await busyEngine();
  process.kill(engine, 'SIGABRT');
  expect(await done).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('The engine stopped (SIGABRT)'),
  });
});

it('keeps long and short sequences apart under LongRoPE', () =>
  withModel(checkpoint('phi3'), (model) => expectCachedEqualsPlain(model, model, 20)));

it.each([true, undefined])(
  'gives the same scores in place as widened, at once or in mid-run (longRun: %s)',
  (longRun) => {
    vi.stubEnv('BACKFIRE_KERNELS', 'none');
    onTestFinished(() => vi.unstubAllEnvs());
    return withModel(
      TINY,
      (inPlace) =>
        withModel(
          TINY,
          async (wide) => {
            await expectCachedEqualsPlain(wide, inPlace, 20);
            expect((await wide.usage()).passes).toBeGreaterThan(13);
          },
          { longRun },
        ),
      { longRun: false },
    );
  },
);
