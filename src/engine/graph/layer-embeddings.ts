/** Gemma 4's small embedding for each layer: a row of a table, mixed with a projection of the token's main embedding. */
import { activate, type LayerContext, normalize, project, type RowPicker } from './blocks.ts';
import type { Value } from './builder.ts';

/** [tokens, layers × width]. */
export function layerEmbeddings(context: LayerContext, embedded: Value, width: number): Value {
  const { graph, layout, model } = context;
  const all = model.layers * width;
  const projected = layout.leave(project(context, layout.enter(embedded), 'to-layers'));
  const byLayer = graph.reshape(graph.scale(projected, model.hidden ** -0.5), [-1, width]);
  const normed = graph.reshape(normalize(context, byLayer, 'to-layers-norm', width), [-1, all]);
  return graph.scale(graph.op('Add', [normed, graph.input('layerEmbedded', 'float32', ['tokens', all])]), Math.SQRT1_2);
}

/** What a layer adds to the residual `x` from its own embedding. `pick` takes the same rows as `x` has. */
export function fromLayerEmbedding(context: LayerContext, x: Value, embeddings: Value, pick: RowPicker): Value {
  const { graph, layout, model, layer } = context;
  const { layerEmbedding: width = 0 } = model;
  const columns = [graph.ints([layer * width]), graph.ints([(layer + 1) * width]), graph.ints([1])];
  const own = layout.enter(pick(graph.op('Slice', [embeddings, ...columns])));
  const gated = graph.op('Mul', [activate(context, project(context, layout.enter(x), 'layer-gate')), own]);
  return normalize(context, layout.leave(project(context, gated, 'layer-output')), 'layer-after', model.hidden);
}
