/** Attention from plain operators, which are float32 on every device and take any mask. */
import type { Architecture } from '../families/architecture.ts';
import type { GraphBuilder, Value } from './builder.ts';

/**
 * Where keys and values live between passes. On the `host`, the graph is given those that the pass looks at and hands
 * back the new ones. On the `device`, it is given the whole cache, and hands back the next whole cache.
 */
export type CacheSite = 'host' | 'device';

/** Each layer has two planes of the cache, its keys and its values, of shape [tokens, kvHeads, headSize]. */
export const pastName = (plane: number): string => `past.${plane}`;
export const presentName = (plane: number): string => `present.${plane}`;

interface Operands {
  query: Value;
  key: Value;
  value: Value;
  /** [queries, past + tokens], added to the scores. */
  mask: Value;
}

export function attend(
  graph: GraphBuilder,
  model: Architecture,
  layer: number,
  site: CacheSite,
  operands: Operands,
): Value {
  const { heads, kvHeads, headSize } = model;

  function withPast(projected: Value, plane: number): Value {
    const fresh = graph.reshape(projected, [-1, kvHeads, headSize]);
    const past = graph.input(pastName(plane), 'float32', ['past', kvHeads, headSize]);
    const extend = (old: Value): Value => graph.op('Concat', [old, fresh], { axis: 0 });
    const slots = (name: string): Value => graph.op('Gather', [past, graph.input(name, 'int32', [name])]);
    graph.output(presentName(plane), site === 'host' ? fresh : extend(slots('kept')));
    return extend(site === 'host' ? past : slots('seen'));
  }

  /** [kvHeads, rows, inner] times a plane, which is read in place where the provider can stride through it. */
  function multiply(left: Value, plane: Value, transB: 0 | 1, alpha: number): Value {
    if (site === 'host')
      return graph.op('ms.FusedMatMul', [left, plane], { transB, transBatchB: 1, alpha: { float: alpha } });
    const right = graph.op('Transpose', [plane], { perm: transB ? [1, 2, 0] : [1, 0, 2] });
    return graph.op('MatMul', [alpha === 1 ? left : graph.op('Mul', [left, graph.float(alpha)]), right]);
  }

  // The query heads that share a key-value head are stacked as rows, so that keys and values are never repeated.
  const byHead = graph.op('Transpose', [graph.reshape(operands.query, [-1, heads, headSize])], { perm: [1, 0, 2] });
  const stacked = graph.reshape(byHead, [kvHeads, -1, headSize]);
  const scores = multiply(stacked, withPast(operands.key, 2 * layer), 1, model.attentionScale);
  const perHead = graph.reshape(scores, [heads, -1, 0]);
  const weights = graph.op('Softmax', [graph.op('Add', [perHead, operands.mask])], { axis: -1 });
  const restacked = graph.reshape(weights, [kvHeads, -1, 0]);
  const mixed = multiply(restacked, withPast(operands.value, 2 * layer + 1), 0, 1);
  const byToken = graph.op('Transpose', [graph.reshape(mixed, [heads, -1, headSize])], { perm: [1, 0, 2] });
  return graph.reshape(byToken, [-1, heads * headSize]);
}
