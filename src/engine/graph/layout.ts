/** The ways to multiply tokens by a stored matrix. All compute in float32, and read the same files. */

import { rowsOf, type TensorEntry } from '../checkpoint/tensor.ts';
import { FLOATS_AIMED_AT } from '../devices/buffers.ts';
import type { Placement } from '../protocol.ts';
import type { GraphBuilder, Value } from './builder.ts';

/** Products are taken between `enter` and `leave`, where the tokens may lie along either axis. */
export interface TokenLayout {
  /** From and to [tokens, width]. */
  enter(x: Value): Value;
  leave(x: Value): Value;
  /** The matrix is [outputs, inputs]. */
  multiply(x: Value, matrix: TensorEntry): Value;
  /** The matrix is [inputs, outputs]. */
  multiplyInputMajor(x: Value, matrix: Value): Value;
  addBias(x: Value, bias: TensorEntry): Value;
}

/** So many weights are widened at a time, and are still in the processor's cache when they are multiplied. */
const WEIGHTS_IN_CACHE = 2 ** 20;

/** The time to open a graph grows faster than its size, so a large model takes larger slices. */
const MOST_SLICES = 1500;

/** Slices of nearly equal height, each of at most about `weights`. */
function slicesOf(matrix: TensorEntry, weights: number): TensorEntry[] {
  const [outputs, inputs] = matrix.shape;
  const count = Math.ceil(outputs / Math.max(1, Math.floor(weights / inputs)));
  const height = Math.ceil(outputs / count);
  const slices: TensorEntry[] = [];
  for (let first = 0; first < outputs; first += height)
    slices.push(rowsOf(matrix, first, Math.min(height, outputs - first)));
  return slices;
}

/**
 * For a CPU without our kernels. The runtime's own copies its right operand and reads its left one where it lies. With the weights on the
 * left, a pass needs only the mapped file.
 */
function tokensInColumns(graph: GraphBuilder, parameters: number, widen: boolean): TokenLayout {
  const atOnce = widen ? FLOATS_AIMED_AT : Math.max(WEIGHTS_IN_CACHE, parameters / MOST_SLICES);
  const transpose = (x: Value): Value => graph.op('Transpose', [x], { perm: [1, 0] });
  return {
    enter: transpose,
    leave: transpose,
    multiply(x, matrix) {
      const products = slicesOf(matrix, atOnce).map((slice) => graph.op('MatMul', [graph.stored(slice), x]));
      return graph.concat(products, 0);
    },
    multiplyInputMajor: (x, matrix) => graph.op('Gemm', [matrix, x], { transA: 1 }),
    addBias: (x, bias) => graph.op('Add', [x, graph.stored({ ...bias, shape: [...bias.shape, 1] })]),
  };
}

/** For the GPUs, and for our kernels. A weight goes to a CUDA card as it is stored, and is widened there in each pass. */
function tokensInRows(graph: GraphBuilder): TokenLayout {
  return {
    enter: (x) => x,
    leave: (x) => x,
    multiply(x, matrix) {
      const products = slicesOf(matrix, FLOATS_AIMED_AT).map((slice) =>
        graph.op('Gemm', [x, graph.stored(slice)], { transB: 1 }),
      );
      return graph.concat(products, 1);
    },
    multiplyInputMajor: (x, matrix) => graph.op('MatMul', [x, matrix]),
    addBias: (x, bias) => graph.op('Add', [x, graph.stored(bias)]),
  };
}

export function layoutFor(graph: GraphBuilder, parameters: number, placement: Placement): TokenLayout {
  const { device, threads, widen, kernels } = placement;
  if (device !== 'cpu') return tokensInRows(graph);
  if (!kernels) return tokensInColumns(graph, parameters, widen);
  return {
    ...tokensInRows(graph),
    multiply: (x, matrix) => graph.op('backfire.Multiply', [x, graph.asStored(matrix)], { threads }),
  };
}
