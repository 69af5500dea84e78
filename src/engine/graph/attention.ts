/** Attention under any mask, in float32 on every device. */
import type { Architecture } from '../families/architecture.ts';
import type { Device, Placement } from '../protocol.ts';
import type { GraphBuilder, Value } from './builder.ts';
import { type Entries, joined } from './past.ts';

/** Added to a hidden score. It is finite because shaders need not handle infinities. */
export const HIDDEN = -1e30;

/** `Attention` came with opset 23. The GPUs, which do not use it, stay at one for which they have every kernel. */
export const opsetFor = (device: Device): number => (device === 'cpu' ? 23 : 20);

export type AttentionShape = Pick<Architecture, 'heads' | 'kvHeads' | 'headSize' | 'attentionScale' | 'attentionCap'>;

interface Operands {
  query: Value;
  /** [tokens, kvHeads, headSize]. */
  keys: Entries;
  values: Entries;
  /** [1 or heads, queries, past + tokens], added to the scores. */
  mask: Value;
}

/** Takes one head from its scores to its result at a time, while they are still in the processor's cache. */
function fused(graph: GraphBuilder, shape: AttentionShape, { query, keys, values, mask }: Operands): Value {
  const { heads, kvHeads, headSize, attentionScale } = shape;
  const [key, value] = [joined(graph, keys), joined(graph, values)];
  const batch = (x: Value, count: number): Value => graph.reshape(x, [1, -1, count * headSize]);
  return graph.op('Attention', [batch(query, heads), batch(key, kvHeads), batch(value, kvHeads), mask], {
    q_num_heads: heads,
    kv_num_heads: kvHeads,
    scale: { float: attentionScale },
  });
}

/** For the GPUs, whose fused kernels are not known to keep to float32, and for capped scores. */
function spelledOut(graph: GraphBuilder, shape: AttentionShape, { query, keys, values, mask }: Operands): Value {
  const { heads, kvHeads, headSize, attentionScale } = shape;
  const [key, value] = [joined(graph, keys), joined(graph, values)];
  const transpose = (x: Value, perm: number[]): Value => graph.op('Transpose', [x], { perm });
  // The query heads that share a key-value head are stacked as rows, so that keys and values are never repeated.
  const byHead = transpose(graph.reshape(query, [-1, heads, headSize]), [1, 0, 2]);
  const stacked = graph.op('Mul', [graph.reshape(byHead, [kvHeads, -1, headSize]), graph.float(attentionScale)]);
  const scores = graph.reshape(graph.op('MatMul', [stacked, transpose(key, [1, 2, 0])]), [heads, -1, 0]);
  const weights = graph.op('Softmax', [graph.op('Add', [graph.softCap(scores, shape.attentionCap), mask])], {
    axis: -1,
  });
  const mixed = graph.op('MatMul', [graph.reshape(weights, [kvHeads, -1, 0]), transpose(value, [1, 0, 2])]);
  return transpose(graph.reshape(mixed, [heads, -1, headSize]), [1, 0, 2]);
}

/** The result is [queries, heads × headSize]. */
export function attend(graph: GraphBuilder, shape: AttentionShape, placement: Placement, operands: Operands): Value {
  const { device, kernels, threads } = placement;
  if (kernels && !shape.attentionCap) {
    const { keys, values, mask } = operands;
    const query = graph.reshape(operands.query, [-1, shape.heads, shape.headSize]);
    const settings = { threads, scale: { float: shape.attentionScale } };
    return graph.op('backfire.Attend', [query, ...keys, ...values, mask], settings);
  }
  const mixed = (device === 'cpu' && !shape.attentionCap ? fused : spelledOut)(graph, shape, operands);
  return graph.reshape(mixed, [-1, shape.heads * shape.headSize]);
}
