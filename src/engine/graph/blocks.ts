/** The blocks that have weights. Each takes its own from the checkpoint, by the name and shape that it needs. */
import { sum } from '../../core/lists.ts';
import { rowsOf } from '../checkpoint/tensor.ts';
import type { Weights } from '../checkpoint/weights.ts';
import type { Architecture, Norm, Projection, Vector } from '../families/architecture.ts';
import { widthsOf } from '../families/shapes.ts';
import type { Placement } from '../protocol.ts';
import type { GraphBuilder, Value } from './builder.ts';
import type { TokenLayout } from './layout.ts';

export interface LayerContext {
  graph: GraphBuilder;
  layout: TokenLayout;
  model: Architecture;
  weights: Weights;
  placement: Placement;
  layer: number;
}

/** Takes some of the tokens, which lie along this axis or else the first. */
export type RowPicker = (all: Value, axis?: number) => Value;

export const everyRow: RowPicker = (all) => all;

/** `x` has entered the layout, and so has the result. */
export function project(
  { graph, layout, model, weights, layer }: LayerContext,
  x: Value,
  part: Projection | 'head',
): Value {
  const { module, inputMajor, fused } = model.source(part, layer);
  const { inputs, outputs } = widthsOf(model, part, layer);
  const sharing: (Projection | 'head')[] = fused ?? [part];
  const widths = sharing.map((each) => widthsOf(model, each, layer).outputs);
  const first = sum(widths.slice(0, sharing.indexOf(part)));
  const all = sum(widths);

  let product: Value;
  if (inputMajor) {
    const matrix = graph.stored(weights.take(`${module}.weight`, [inputs, all]));
    const columns = [graph.ints([first]), graph.ints([first + outputs]), graph.ints([1])];
    product = layout.multiplyInputMajor(x, fused ? graph.op('Slice', [matrix, ...columns]) : matrix);
  } else {
    const tiedTo = part === 'head' && model.tied ? `${model.source('embedding', 0).module}.weight` : undefined;
    product = layout.multiply(x, rowsOf(weights.take(`${module}.weight`, [all, inputs], tiedTo), first, outputs));
  }
  if (part !== 'head' && model.biased.includes(part))
    product = layout.addBias(product, rowsOf(weights.take(`${module}.bias`, [all]), first, outputs));

  const adapter = weights.lowRank(module, inputs, all);
  if (!adapter) return product;
  const narrow = graph.scale(layout.multiply(x, adapter.down), adapter.scale);
  return graph.op('Add', [product, layout.multiply(narrow, rowsOf(adapter.up, first, outputs))]);
}

/** `x` is [rows, width]. */
export function normalize({ graph, model, weights, layer }: LayerContext, x: Value, part: Norm, width: number): Value {
  const { kind, epsilon, offset } = model.norm;
  const stored = (name: string): Value =>
    graph.stored(weights.take(`${model.source(part, layer).module}.${name}`, [width]));
  const gain = offset === 0 ? stored('weight') : graph.op('Add', [stored('weight'), graph.float(offset)]);
  const settings = { axis: -1, epsilon: { float: epsilon } };
  return kind === 'layer'
    ? graph.op('LayerNormalization', [x, gain, stored('bias')], settings)
    : graph.op('SimplifiedLayerNormalization', [x, gain], settings);
}

/** Divides each run of `width` values by its root mean square. The result is [runs, width]. */
export function rootMeanNorm(graph: GraphBuilder, x: Value, width: number, epsilon: number, gain?: Value): Value {
  return graph.op('SimplifiedLayerNormalization', [graph.reshape(x, [-1, width]), gain ?? graph.filled(width, 1)], {
    axis: -1,
    epsilon: { float: epsilon },
  });
}

export function vector({ graph, model, weights, layer }: LayerContext, part: Vector, length: number): Value {
  return graph.stored(weights.take(model.source(part, layer).module, [length]));
}

export function silu(graph: GraphBuilder, x: Value): Value {
  return graph.op('ms.QuickGelu', [x], { alpha: { float: 1 } });
}

export function activate({ graph, model }: LayerContext, x: Value): Value {
  return model.activation === 'silu' ? silu(graph, x) : graph.op('ms.FastGelu', [x]);
}

export function feedForward(context: LayerContext, x: Value): Value {
  const { graph, layout, model } = context;
  const entered = layout.enter(x);
  const up = project(context, entered, 'up');
  const inner =
    model.mlp === 'gated'
      ? graph.op('Mul', [activate(context, project(context, entered, 'gate')), up])
      : activate(context, up);
  return layout.leave(project(context, inner, 'down'));
}
