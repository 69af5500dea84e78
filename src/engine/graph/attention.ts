/** Attention under any mask, in float32 on every device. */
import type { Architecture } from '../families/architecture.ts';
import type { Device, Placement } from '../protocol.ts';
import type { GraphBuilder, Value } from './builder.ts';

/** Added to a hidden score. It is finite because shaders need not handle infinities. */
export const HIDDEN = -1e30;

/**
 * Where keys and values live between passes. On the `host`, the graph is given those that the pass looks at and hands
 * back the new ones. On the `device`, it is given the whole cache, and hands back the next whole cache.
 */
export type CacheSite = 'host' | 'device';

export const cacheSiteOf = (device: Device): CacheSite => (device === 'cpu' ? 'host' : 'device');

/** `Attention` came with opset 23. The GPUs, which do not use it, stay at one for which they have every kernel. */
export const opsetFor = (device: Device): number => (device === 'cpu' ? 23 : 20);

/** Each layer has two planes of the cache, its keys and its values, of shape [tokens, kvHeads, headSize]. */
export const pastName = (plane: number): string => `past.${plane}`;
export const presentName = (plane: number): string => `present.${plane}`;

interface Operands {
  query: Value;
  key: Value;
  value: Value;
  /** [1 or heads, queries, past + tokens], added to the scores. */
  mask: Value;
}

/** Takes one head from its scores to its result at a time, while they are still in the processor's cache. */
function fused(graph: GraphBuilder, model: Architecture, { query, key, value, mask }: Operands): Value {
  const { heads, kvHeads, headSize, attentionScale } = model;
  const batch = (x: Value, count: number): Value => graph.reshape(x, [1, -1, count * headSize]);
  return graph.op('Attention', [batch(query, heads), batch(key, kvHeads), batch(value, kvHeads), mask], {
    q_num_heads: heads,
    kv_num_heads: kvHeads,
    scale: { float: attentionScale },
  });
}

/** For the GPUs, whose fused kernels are not known to keep to float32, and for capped scores. */
function spelledOut(graph: GraphBuilder, model: Architecture, { query, key, value, mask }: Operands): Value {
  const { heads, kvHeads, headSize, attentionScale } = model;
  const transpose = (x: Value, perm: number[]): Value => graph.op('Transpose', [x], { perm });
  // The query heads that share a key-value head are stacked as rows, so that keys and values are never repeated.
  const byHead = transpose(graph.reshape(query, [-1, heads, headSize]), [1, 0, 2]);
  const stacked = graph.op('Mul', [graph.reshape(byHead, [kvHeads, -1, headSize]), graph.float(attentionScale)]);
  const scores = graph.reshape(graph.op('MatMul', [stacked, transpose(key, [1, 2, 0])]), [heads, -1, 0]);
  const weights = graph.op('Softmax', [graph.op('Add', [graph.softCap(scores, model.attentionCap), mask])], {
    axis: -1,
  });
  const mixed = graph.op('MatMul', [graph.reshape(weights, [kvHeads, -1, 0]), transpose(value, [1, 0, 2])]);
  return transpose(graph.reshape(mixed, [heads, -1, headSize]), [1, 0, 2]);
}

export function attend(
  graph: GraphBuilder,
  model: Architecture,
  layer: number,
  { device, kernels, threads }: Placement,
  operands: Operands,
): Value {
  const { heads, kvHeads, headSize } = model;
  const site = cacheSiteOf(device);

  /** The past that the pass looks at, and its own tokens. */
  function withPast(projected: Value, plane: number): Value[] {
    const fresh = graph.reshape(projected, [-1, kvHeads, headSize]);
    const past = graph.input(pastName(plane), 'float32', ['past', kvHeads, headSize]);
    const slots = (name: string): Value => graph.op('Gather', [past, graph.input(name, 'int32', [name])]);
    graph.output(presentName(plane), site === 'host' ? fresh : graph.concat([slots('kept'), fresh], 0));
    return [site === 'host' ? past : slots('seen'), fresh];
  }

  const keys = withPast(operands.key, 2 * layer);
  const values = withPast(operands.value, 2 * layer + 1);
  if (kernels && !model.attentionCap) {
    const query = graph.reshape(operands.query, [-1, heads, headSize]);
    const settings = { threads, scale: { float: model.attentionScale } };
    return graph.op('backfire.Attend', [query, keys[0], values[0], keys[1], values[1], operands.mask], settings);
  }
  const mixed = (device === 'cpu' && !model.attentionCap ? fused : spelledOut)(graph, model, {
    ...operands,
    key: graph.concat(keys, 0),
    value: graph.concat(values, 0),
  });
  return graph.reshape(mixed, [-1, heads * headSize]);
}
