// How much arithmetic a probe needs, and how fast this machine can do any.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { opsetFor } from '../dist/src/engine/graph/attention.js';
import { GraphBuilder } from '../dist/src/engine/graph/builder.js';
import { openSession } from '../dist/src/engine/runtime/open.js';

/** Each distinct prefix once, attention to its ancestors only, and the last layer and the head on scored rows only. */
export function neededFlops(model, requests) {
  const [queries, keys] = [model.heads * model.headSize, model.kvHeads * model.headSize];
  const forCache = 4 * model.hidden * keys;
  const rest = (depth) => 2 * model.hidden * (2 * queries + 3 * model.intermediate) + 4 * queries * depth;
  const root = { children: new Map() };
  let flops = 0;
  for (const { context, continuation } of requests) {
    let node = root;
    for (const [position, id] of [...context, ...continuation.slice(0, -1)].entries()) {
      if (!node.children.has(id)) {
        node.children.set(id, { children: new Map() });
        flops += model.layers * forCache + (model.layers - 1) * rest(position + 1);
      }
      node = node.children.get(id);
      if (position < context.length - 1 || node.scored) continue;
      node.scored = true;
      flops += rest(position + 1) + 2 * model.hidden * model.vocabulary;
    }
  }
  return flops;
}

/**
 * The best rate kept up for about half a second, over several shapes, with the right-hand matrix packed beforehand as a model's weights are. The
 * smaller ones stay in the processor's cache, which a model's weights cannot, so this is a ceiling.
 */
export async function bestMatrixProduct(threads) {
  const folder = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
  const noise = (count) => Float32Array.from({ length: count }, Math.random);
  let best = 0;
  for (const [rows, size, runs] of [
    [480, 512, 500],
    [480, 1024, 150],
    [960, 2048, 20],
  ]) {
    writeFileSync(join(folder, `${size}`), noise(size * size));
    const graph = new GraphBuilder();
    const weight = graph.stored({ path: join(folder, `${size}`), offset: 0, dtype: 'F32', shape: [size, size] });
    // Only the product's first row comes back, so that copying it is not timed.
    graph.output(
      'c',
      graph.op('Gather', [graph.op('MatMul', [graph.input('a', 'float32', [rows, size]), weight]), graph.ints([0])]),
    );
    const session = await openSession(graph.encode(opsetFor('cpu')), {
      device: 'cpu',
      threads,
      widen: true,
      resident: [],
    });
    const a = { data: noise(rows * size), shape: [rows, size] };
    for (let round = 0; round < 2; round++) {
      const started = performance.now();
      for (let run = 0; run < runs; run++) await session.run({ a });
      best = Math.max(best, (2000 * runs * rows * size * size) / (performance.now() - started));
    }
    await session.close();
  }
  rmSync(folder, { recursive: true });
  return best;
}
