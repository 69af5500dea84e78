/** Reduces whole rows of the vocabulary to the few numbers that were asked for, without leaving the device. */
import { type Device, TOP } from '../protocol.ts';
import { HIDDEN } from './attention.ts';
import type { GraphBuilder, Value } from './builder.ts';

interface Reduced {
  logprobs: Value;
  /** [rows, TOP], the likeliest first. The ids are floats, which are exact for any vocabulary that a config may have. */
  topLogprobs: Value;
  topIds: Value;
}

function withKernels(graph: GraphBuilder, logits: Value): Reduced {
  const logprobs = graph.op('LogSoftmax', [logits], { axis: -1 });
  const [topLogprobs, ids] = graph.ops(2, 'TopK', [logprobs, graph.ints([TOP])]);
  return { logprobs, topLogprobs, topIds: graph.asFloats(ids) };
}

/** WebGPU has no kernel for LogSoftmax, and its TopK sorts the whole row. So the likeliest are struck out one by one. */
function withReductions(graph: GraphBuilder, logits: Value, vocabulary: number): Reduced {
  const overRow = (type: string, x: Value): Value => graph.op(type, [x, graph.ints([1])], { keepdims: 1 });
  const shifted = graph.op('Sub', [logits, overRow('ReduceMax', logits)]);
  const logprobs = graph.op('Sub', [shifted, graph.op('Log', [overRow('ReduceSum', graph.op('Exp', [shifted]))])]);
  const everyId = graph.countUp(vocabulary);
  const values: Value[] = [];
  const ids: Value[] = [];
  let left = logprobs;
  for (let rank = 0; rank < TOP; rank++) {
    if (rank > 0) left = graph.op('Where', [graph.op('Equal', [everyId, ids[rank - 1]]), graph.float(HIDDEN), left]);
    values.push(overRow('ReduceMax', left));
    const holding = graph.op('Where', [graph.op('Equal', [left, values[rank]]), everyId, graph.float(vocabulary)]);
    ids.push(overRow('ReduceMin', holding));
  }
  return { logprobs, topLogprobs: graph.concat(values, 1), topIds: graph.concat(ids, 1) };
}

export function readOut(graph: GraphBuilder, logits: Value, vocabulary: number, device: Device): void {
  const { logprobs, topLogprobs, topIds } =
    device === 'webgpu' ? withReductions(graph, logits, vocabulary) : withKernels(graph, logits);
  graph.output('top.logprobs', topLogprobs);
  graph.output('top.ids', topIds);
  graph.output('picked', graph.op('Gather', [graph.reshape(logprobs, [-1]), graph.input('picks', 'int32', ['picks'])]));
  graph.output('full', graph.op('Gather', [logprobs, graph.input('fullRows', 'int32', ['fullRows'])]));
}
