/** Needs an NVIDIA card and "backfire doctor --install-cuda". Without the provider these are left out. */

import { describe, expect, it } from 'vitest';
import { tryDevice } from '../../src/engine/devices/choose.ts';
import { missingProvider } from '../../src/engine/devices/providers.ts';
import { checkpoint, REAL_MODEL, readJson, TINY } from '../support/files.ts';
import { expectPyTorchScores, withModel } from '../support/oracle.ts';
import { expectCachedEqualsPlain } from '../support/sequences.ts';

const CUDA = { device: 'cuda' };
const expected = readJson(checkpoint('expected.json'));

describe.skipIf(missingProvider('cuda'))('on CUDA', () => {
  it.each(Object.keys(expected))("gives PyTorch's scores for %s", (name) =>
    expectPyTorchScores(checkpoint(name), expected[name], CUDA),
  );

  it("gives PyTorch's scores for a real model", () =>
    expectPyTorchScores(REAL_MODEL, readJson('test/fixtures/real-model.json')[REAL_MODEL], CUDA));

  it("gives the CPU's plain scores from a cache that is trimmed", () =>
    withModel(TINY, (cpu) =>
      withModel(TINY, (gpu) => expectCachedEqualsPlain(gpu, cpu, 6), { ...CUDA, cacheTokens: 120 }),
    ));

  it('passes its trial, and is taken by auto', async () => {
    expect(await tryDevice('cuda', 2)).toBeUndefined();
    await withModel(REAL_MODEL, ({ info }) => expect(info.device).toBe('cuda'), { device: 'auto' });
  });
});
