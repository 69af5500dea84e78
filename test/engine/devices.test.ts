import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { expect, it, onTestFinished } from 'vitest';
import { objection } from '../../src/engine/devices/choose.ts';
import { installFromWheel } from '../../src/engine/devices/install-cuda.ts';
import { loadLocalModel, loadOnFirstOf } from '../../src/models/load.ts';
import { threadsFor } from '../../src/models/threads.ts';
import { output } from '../support/cli.ts';
import { checkpoint, scratch, TINY } from '../support/files.ts';
import { playOut } from '../support/scripted.ts';

it('lets auto take only a device that agrees with the CPU and is not as slow as software', () => {
  expect(objection({ difference: 2e-5, ms: 6, cpuMs: 3 })).toBeUndefined();
  expect(objection({ difference: 2e-2, ms: 1, cpuMs: 9 })).toMatch(/differs from the CPU/);
  expect(objection({ difference: Number.NaN, ms: 1, cpuMs: 9 })).toMatch(/differs from the CPU/);
  expect(objection({ difference: 2e-5, ms: 900, cpuMs: 9 })).toMatch(/software adapter/);
});

it('falls back to the CPU when a GPU cannot load the model, and says so in the episode', async () => {
  const notices = [];
  const model = await loadOnFirstOf(['cuda', 'cpu'], TINY, { onNotice: (notice) => notices.push(notice) });
  onTestFinished(() => model.close());
  expect([model.info.device, notices]).toEqual(['cpu', [expect.stringContaining('since it failed on cuda')]]);
  const { events } = await playOut(model, { maxTurns: 1 });
  expect(events.filter(({ type }) => type === 'notice').map(({ message }) => message)).toEqual(notices);
});

it('does not fall back from a device that was asked for by name', async () => {
  await expect(loadOnFirstOf(['cuda', 'cpu'], TINY, { device: 'cuda' })).rejects.toThrow('cuda');
});

it.each([
  [checkpoint('olmo2/pytorch_model.bin'), 'not a wheel of onnxruntime-gpu'],
  [checkpoint('llama/config.json'), 'not a wheel that can be read'],
])('installs no CUDA provider from %s', async (path, cause) => {
  const folder = scratch();
  await expect(installFromWheel(path, folder)).rejects.toThrow(cause);
  expect(readdirSync(folder)).toEqual([]);
});

it("times the CPU in doctor --full, and leaves the user's home folder unnamed", async () => {
  const home = scratch();
  const env = { HOME: home, BACKFIRE_HOME: `${home}/data` };
  const report = await output(['doctor', '--full', '--device', 'cpu', '--model', TINY], { env });
  expect(report).toMatch(/cpu +loads in .* reads \d+ tokens .* writes one in/);
  expect(report).not.toContain(home);
});

it.each([0, -1, 1.5, Number.NaN])('refuses %s threads, with which the kernels would compute nothing', (threads) =>
  expect(loadLocalModel(TINY, { threads })).rejects.toThrow('whole number from 1'),
);

it('gives a model no more threads than there are cores', () => {
  expect(threadsFor(1)).toBe(1);
  expect(threadsFor(4096)).toBeLessThanOrEqual(availableParallelism());
});
