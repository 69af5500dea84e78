/** Needs a Vulkan driver. `.ci/run` points VK_ICD_FILENAMES at SwiftShader, a software one. */
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { blankPast } from '../../src/engine/cache/store.ts';
import { resolveCheckpoint } from '../../src/engine/checkpoint/resolve.ts';
import { tryDevice } from '../../src/engine/devices/choose.ts';
import { readArchitecture } from '../../src/engine/families/index.ts';
import { HIDDEN, Network } from '../../src/engine/network.ts';
import { withWeights } from '../../src/engine/weights/store.ts';
import { backfire, output } from '../support/cli.ts';
import { checkpoint, fileWith, readJson, scratch, TINY, toLines } from '../support/files.ts';
import { expectPyTorchScores, withModel } from '../support/oracle.ts';
import { expectCachedEqualsPlain } from '../support/sequences.ts';

const WEBGPU = { device: 'webgpu' };
const expected = readJson(checkpoint('expected.json'));

it.each(['llama3', 'qwen3', 'olmo2', 'gemma3', 'gpt2'])("gives PyTorch's scores for %s", (name) =>
  expectPyTorchScores(checkpoint(name), expected[name].slice(-3), WEBGPU),
);

it("gives the CPU's plain scores from a cache that stays on the device and is trimmed there", () =>
  withModel(TINY, (cpu) =>
    withModel(TINY, (gpu) => expectCachedEqualsPlain(gpu, cpu, 6), { ...WEBGPU, cacheTokens: 120 }),
  ));

it("leaves a pass's keys and values in the GPU's memory", async () => {
  const found = await resolveCheckpoint(TINY);
  const model = readArchitecture(found.folder);
  const network = await withWeights(
    model,
    found,
    () => {},
    (path) => Network.open(model, path, 'webgpu', 1),
  );
  const pass = {
    ids: [5],
    positions: [0],
    columns: [0, 0],
    mask: Float32Array.of(HIDDEN, 0),
    wants: [],
    past: blankPast(model, network.site),
  };
  expect((await network.forward(pass)).present.map(({ location }) => location)).toEqual(Array(4).fill('gpu-buffer'));
});

it('is compared with the CPU before a run', async () => {
  const folder = scratch();
  const items = fileWith(toLines([{ item_id: 1, goal: 'Find Ada.', failed_action: 'find()', obs_fail: 'TypeError' }]));
  await output(['probe', '--items', items, '--model', TINY, '--device', 'webgpu', '--out', folder]);
  const [{ device, checks }] = readJson(join(folder, 'run.json')).history;
  expect(device).toBe('webgpu');
  expect(checks[0].cpu).toBeLessThan(1e-3);
});

it('is never taken by auto on a software adapter', async () => {
  expect(await tryDevice('webgpu', 2)).toMatch(/software adapter/);
  await withModel(TINY, ({ info }) => expect(info.device).toBe('cpu'), { device: 'auto' });
});

it('is an error, not a fallback, where there is no adapter', async () => {
  const options = {
    input: toLines([{ prompt: 'a', continuation: 'b' }]),
    env: { VK_ICD_FILENAMES: join(scratch(), 'none.json') },
  };
  expect(await backfire(['score', '-', '--model', TINY, '--device', 'webgpu'], options)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('webgpu'),
  });
});
