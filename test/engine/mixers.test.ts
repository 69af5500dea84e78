/** Layers that convolve, recur or share their keys, through the tree and the cache. The plain pass is the oracle. */
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { openWeights } from '../../src/engine/checkpoint/weights.ts';
import { readArchitecture } from '../../src/engine/families/index.ts';
import { bytesPerToken } from '../../src/engine/memory.ts';
import { Network } from '../../src/engine/network.ts';
import { plainPass } from '../../src/engine/plain.ts';
import { Scorer } from '../../src/engine/scorer.ts';
import { checkpoint } from '../support/files.ts';

const RECURRENT = ['qwen3_5', 'granite4-mamba'];

async function scorerOf(name, cacheTokens) {
  const folder = checkpoint(name);
  const model = readArchitecture(folder);
  const network = await Network.open(model, await openWeights(folder), { device: 'cpu', threads: 1, widen: true });
  onTestFinished(() => network.close());
  return new Scorer(network, cacheTokens * bytesPerToken(model));
}

function randomIds(length, ...seed) {
  const random = seeded('ids', ...seed);
  return range(length).map(() => random.below(384));
}

/** Asks for one token's probability after each of the last `rows` tokens. */
function asking(ids, rows = 1, id = 5) {
  return { ids: Int32Array.from(ids), wants: ids.map((_, at) => ({ at, ids: [id] })).slice(-rows) };
}

/** Gives how many tokens and passes the requests took. */
async function expectPlainScores(scorer, requests) {
  const before = { ...scorer.counts };
  const answers = await scorer.run(requests, () => {});
  for (const [index, request] of requests.entries()) {
    const rows = await plainPass(scorer.network, request);
    const differences = rows.map(({ logprobs }, row) => Math.abs(logprobs[0] - answers[index][row].logprobs[0]));
    expect(Math.max(...differences)).toBeLessThan(1e-4);
  }
  return { tokens: scorer.counts.tokens - before.tokens, passes: scorer.counts.passes - before.passes };
}

/** A request keeps all or some of an earlier one, adds to it or not, and may ask what was never asked of an old token. */
const step = fc.record({
  earlier: fc.nat(),
  dropped: fc.oneof(fc.constant(0), fc.nat(4), fc.nat(300)),
  added: fc.constantFrom(0, 1, 1, 2, 5, 40, 210),
  seed: fc.nat(2),
  rows: fc.constantFrom(1, 1, 3, 60),
  id: fc.nat(383),
});
const batches = fc.array(fc.array(step, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 4 });

it.each([
  ['lfm2', 4096],
  ['lfm2', 100],
  ['gemma4', 300],
  ...RECURRENT.flatMap((name) => [8192, 800, 0].map((cacheTokens) => [name, cacheTokens])),
])('scores %s as the plain pass does, with room for %i tokens', async (name, cacheTokens) => {
  const scorer = await scorerOf(name, cacheTokens);
  const property = fc.asyncProperty(batches, async (steps) => {
    const sequences = [[0]];
    for (const batch of steps) {
      const requests = batch.map(({ earlier, dropped, added, seed, rows, id }) => {
        const old = sequences[earlier % sequences.length];
        sequences.push([...old.slice(0, Math.max(1, old.length - dropped)), ...randomIds(added, seed)]);
        return asking(sequences.at(-1), rows, id);
      });
      await expectPlainScores(scorer, requests);
    }
  });
  await fc.assert(property, { numRuns: 20 });
});

describe.each(['lfm2', ...RECURRENT])('%s', (name) => {
  const context = randomIds(500);

  it('computes each token once where contexts branch, and then their continuations', async () => {
    const contexts = [130, 330, 500].map((shared) => [...context.slice(0, shared), ...randomIds(20, shared)]);
    const requests = contexts.flatMap((ids) => range(40).map((move) => asking([...ids, move, 7, 8], 4)));
    const { tokens, passes } = await expectPlainScores(await scorerOf(name, 4096), requests);
    expect(tokens).toBe(500 + 3 * (20 + 40 * 3));
    expect(passes).toBeLessThan(20);
  });

  it('decodes several replies side by side, each a token a pass', async () => {
    const scorer = await scorerOf(name, 4096);
    const replies = range(3).map((reply) => randomIds(20, reply));
    await expectPlainScores(scorer, [asking(context)]);
    for (let length = 1; length <= 20; length++) {
      const requests = replies.map((reply) => asking([...context, ...reply.slice(0, length)]));
      expect(await expectPlainScores(scorer, requests)).toEqual({ tokens: 3, passes: 1 });
    }
  });

  it('goes back less than a pass to ask again inside a context, even after a long reply', async () => {
    const scorer = await scorerOf(name, 2048);
    const reply = randomIds(300, 'reply');
    for (let length = 0; length <= reply.length; length++)
      await scorer.run([asking([...context, ...reply.slice(0, length)])], () => {});
    expect((await expectPlainScores(scorer, [asking(context.slice(0, 450))])).tokens).toBeLessThan(192);
  });

  it('keeps its cache, with any states, within the limit', async () => {
    const scorer = await scorerOf(name, 1024);
    const limit = 1024 * bytesPerToken(scorer.network.model);
    const requests = range(60).map((index) => asking(randomIds(30, index)));
    await scorer.run(requests, () => expect(scorer.cachedBytes).toBeLessThanOrEqual(limit));
    expect(scorer.cachedBytes).toBeGreaterThan(0.9 * limit);
  });
});

it.each([12, 24, 30])('computes each token once while %i recurrent sequences decode side by side', async (count) => {
  const scorer = await scorerOf('qwen3_5', 4097);
  const sequences = range(count).map((index) => [...randomIds(200, 'shared'), ...randomIds(60, index)]);
  const step = () =>
    scorer.run(
      sequences.map((ids) => ({ ids: Int32Array.from(ids), wants: [{ at: ids.length - 1 }] })),
      () => {},
    );
  await step();
  const before = scorer.counts.tokens;
  for (const id of randomIds(30, 'written')) {
    for (const ids of sequences) ids.push(id);
    await step();
  }
  expect(scorer.counts.tokens - before).toBe(30 * count);
});
