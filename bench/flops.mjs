// How much arithmetic a probe needs, and how fast this machine can do any.
import ort from 'onnxruntime-node';
import { GraphBuilder } from '../dist/src/engine/graph/builder.js';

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

/** The best of several runs at each of several sizes. */
export async function bestMatrixProduct(threads) {
  const graph = new GraphBuilder();
  graph.output(
    'c',
    graph.op(
      'MatMul',
      ['a', 'b'].map((name) => graph.input(name, 'float32', ['n', 'n'])),
    ),
  );
  const session = await ort.InferenceSession.create(graph.encode(), { intraOpNumThreads: threads });
  let best = 0;
  for (const size of [1024, 2048, 3072]) {
    const square = new ort.Tensor(Float32Array.from({ length: size * size }, Math.random), [size, size]);
    for (let run = 0; run < 6; run++) {
      const started = performance.now();
      await session.run({ a: square, b: square });
      best = Math.max(best, (2000 * size ** 3) / (performance.now() - started));
    }
  }
  await session.release();
  return best;
}
