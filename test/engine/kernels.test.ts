/** Each build of the kernels that this processor runs, against sums in float64, and the path that other machines take. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { range, sum } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { readTensor } from '../../src/engine/checkpoint/tensor.ts';
import { kernelsHere } from '../../src/engine/devices/providers.ts';
import { HIDDEN } from '../../src/engine/graph/attention.ts';
import { GraphBuilder } from '../../src/engine/graph/builder.ts';
import { openSession } from '../../src/engine/runtime/open.ts';
import { checkpoint, REAL_MODEL, readJson, scratch } from '../support/files.ts';
import { expectPyTorchScores } from '../support/oracle.ts';

afterEach(() => vi.unstubAllEnvs());

function buildNamed(name) {
  vi.stubEnv('BACKFIRE_KERNELS', name);
  const path = kernelsHere();
  vi.unstubAllEnvs();
  return path;
}

const upTo = (max) => fc.integer({ min: 1, max });

function noise(random, shape, size = 1) {
  const length = shape.reduce((a, b) => a * b);
  return { data: Float32Array.from({ length }, () => size * (2 * random.float() - 1)), shape };
}

/** Numbers of either sign under 2 in size, after `offset` bytes of a file that ends with them. */
function storedNoise(random, dtype, shape, offset) {
  const { data } = noise(random, shape);
  const bits = {
    F32: data,
    BF16: Uint16Array.from(new Uint32Array(data.buffer), (word) => word >>> 16),
    F16: Uint16Array.from(data, () => random.below(2 ** 16) & 0xbfff),
  }[dtype];
  const path = join(scratch(), 'weights');
  writeFileSync(path, Buffer.concat([Buffer.alloc(offset), new Uint8Array(bits.buffer)]));
  return { path, offset, dtype, shape };
}

async function compute(kernels, threads, type, tensors, weights, attributes = {}) {
  const graph = new GraphBuilder();
  const inputs = Object.entries(tensors).map(([name, { shape }]) => graph.input(name, 'float32', shape));
  // A graph must have a weight, though attention reads none.
  const stored = graph.asStored(weights);
  const operands = type === 'Multiply' ? [...inputs, stored] : inputs;
  graph.output('result', graph.op(`backfire.${type}`, operands, { threads, ...attributes }));
  const session = await openSession(graph.encode(23), { device: 'cpu', threads: 2, kernels, resident: [] });
  const result = (await session.run(tensors)).result.slice();
  await session.close();
  return result;
}

function expectNear(found, expected, within) {
  expect(found).toHaveLength(expected.length);
  expect(expected.filter((value, index) => !(Math.abs(value - found[index]) < within))).toEqual([]);
}

describe.each(['avx512', 'avx2'])('the %s kernels', (name) => {
  const kernels = buildNamed(name);

  it.skipIf(!kernels)('multiply by weights of every type and shape', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom('F32', 'BF16', 'F16'),
        fc.oneof(upTo(6), upTo(20), fc.constant(600)),
        upTo(150),
        upTo(300),
        upTo(5),
        async (dtype, tokens, outputs, inputs, threads) => {
          const random = seeded(dtype, tokens, outputs, inputs);
          const weights = storedNoise(random, dtype, [outputs, inputs], 4 * threads);
          const [x, widened] = [noise(random, [tokens, inputs]), readTensor(weights)];
          const expected = new Float64Array(tokens * outputs);
          for (let at = 0; at < expected.length; at++) {
            for (let input = 0; input < inputs; input++)
              expected[at] +=
                x.data[Math.floor(at / outputs) * inputs + input] * widened[(at % outputs) * inputs + input];
          }
          const found = await compute(kernels, threads, 'Multiply', { x }, weights);
          expectNear(found, [...expected], 3e-5);
        },
      ),
      { numRuns: 90 },
    ),
  );

  it.skipIf(!kernels)('attend under any mask, with scores far apart', () =>
    fc.assert(
      fc.asyncProperty(
        fc.record({
          past: upTo(200),
          fresh: upTo(140),
          kvHeads: upTo(2),
          group: upTo(4),
          size: fc.constantFrom(2, 16, 40, 64, 80),
          threads: upTo(5),
          scale: fc.constantFrom(0.125, 4),
          byHead: fc.boolean(),
        }),
        async ({ past, fresh, kvHeads, group, size, threads, scale, byHead }) => {
          const random = seeded(past, fresh, size);
          const [heads, columns] = [kvHeads * group, past + fresh];
          const query = noise(random, [fresh, heads, size]);
          const [keys, values] = range(2).map(() => noise(random, [columns, kvHeads, size]).data);
          const mask = noise(random, [byHead ? heads : 1, fresh, columns]);
          // Each row sees itself and most of one stretch, so whole tiles are hidden, before it and after it.
          for (let row = 0; row < mask.data.length / columns; row++) {
            const from = (Math.floor(row / 8) * 70) % columns;
            for (let column = 0; column < columns; column++) {
              const isSeen = column >= from && column < from + 90 && random.float() < 0.8;
              mask.data[row * columns + column] = isSeen || column === past + (row % fresh) ? 0 : HIDDEN;
            }
          }

          const expected = range(fresh * heads).flatMap((row) => {
            const [token, head] = [Math.floor(row / heads), row % heads];
            const at = (column) => (column * kvHeads + Math.floor(head / group)) * size;
            const seen = range(columns).filter(
              (each) => !mask.data[((byHead ? head : 0) * fresh + token) * columns + each],
            );
            const scores = seen.map(
              (column) =>
                scale * sum(range(size).map((index) => query.data[row * size + index] * keys[at(column) + index])),
            );
            const highest = Math.max(...scores);
            const weights = scores.map((score) => Math.exp(score - highest));
            return range(size).map(
              (index) => sum(seen.map((column, place) => weights[place] * values[at(column) + index])) / sum(weights),
            );
          });

          const part = (all, first, count) => ({
            data: all.slice(first * kvHeads * size, (first + count) * kvHeads * size),
            shape: [count, kvHeads, size],
          });
          const tensors = {
            query,
            pastKeys: part(keys, 0, past),
            keys: part(keys, past, fresh),
            pastValues: part(values, 0, past),
            values: part(values, past, fresh),
            mask,
          };
          const unread = storedNoise(random, 'F32', [1], 0);
          const found = await compute(kernels, threads, 'Attend', tensors, unread, { scale: { float: scale } });
          expectNear(found, expected, 2e-5);
        },
      ),
      { numRuns: 25 },
    ),
  );
});

describe.each(['avx2', 'none'])('with BACKFIRE_KERNELS=%s', (name) => {
  const expected = readJson(checkpoint('expected.json'));

  it.each(name === 'none' ? Object.keys(expected) : ['llama-lora'])("gives PyTorch's scores for %s", (family) => {
    vi.stubEnv('BACKFIRE_KERNELS', name);
    return expectPyTorchScores(checkpoint(family), expected[family]);
  });

  it("gives PyTorch's scores for a real model", () => {
    vi.stubEnv('BACKFIRE_KERNELS', name);
    return expectPyTorchScores(REAL_MODEL, readJson('test/fixtures/real-model.json')[REAL_MODEL]);
  });
});

it('takes no kernels when none are asked for, and refuses a name that it does not know', () => {
  expect(buildNamed('none')).toBeUndefined();
  expect(() => buildNamed('sse')).toThrow('BACKFIRE_KERNELS is "sse", and must be avx512, avx2 or none');
});
