/**
 * The decoder as an ONNX graph. It takes embedded tokens, a free attention mask and past keys and values, and gives
 * log-probabilities for the wanted rows only.
 */

import type { Weights } from '../checkpoint/weights.ts';
import type { Architecture } from '../families/architecture.ts';
import { keySourceOf } from '../families/shapes.ts';
import { parameterCount } from '../memory.ts';
import type { Placement } from '../protocol.ts';
import { opsetFor } from './attention.ts';
import { everyRow, feedForward, type LayerContext, normalize, project, type RowPicker, vector } from './blocks.ts';
import { type EncodedGraph, GraphBuilder, type Value } from './builder.ts';
import { fromLayerEmbedding, layerEmbeddings } from './layer-embeddings.ts';
import { layoutFor } from './layout.ts';
import { mix } from './mixers.ts';
import { readOut } from './read-out.ts';
import { type KeysAndValues, keysAndValues, selfAttention } from './self-attention.ts';

/** A layer's attention or its mixer. `byLayer` gathers keys and values, which later layers may share. */
function acrossTokens(context: LayerContext, x: Value, pick: RowPicker, byLayer: KeysAndValues[]): Value {
  const { layout, model, layer } = context;
  if (model.mixer && !model.attends[layer]) return mix(context, model.mixer, x, pick);
  const entered = layout.enter(x);
  const source = keySourceOf(model, layer);
  // A layer that shares is given only the picked rows.
  if (source !== layer) return selfAttention(context, entered, byLayer[source], pick);
  byLayer[layer] = keysAndValues(context, entered);
  return selfAttention(context, pick === everyRow ? entered : layout.enter(pick(x)), byLayer[layer], pick);
}

/** A sublayer between the norms that the family puts round it, scaled for adding to the residual. */
function sublayer(
  context: LayerContext,
  x: Value,
  name: 'attention' | 'mlp',
  compute: (normed: Value) => Value,
): Value {
  const { graph, model } = context;
  const normedAt = (place: 'before' | 'after', value: Value): Value =>
    model.normsAt.includes(place) ? normalize(context, value, `${name}-${place}`, model.hidden) : value;
  return graph.scale(normedAt('after', compute(normedAt('before', x))), model.residualScale);
}

export function buildDecoder(model: Architecture, weights: Weights, placement: Placement): EncodedGraph {
  const graph = new GraphBuilder();
  const layout = layoutFor(graph, parameterCount(model), placement);
  const wantedRows: RowPicker = (all, axis = 0) =>
    graph.op('Gather', [all, graph.input('rows', 'int32', ['rows'])], { axis });
  const top: LayerContext = { graph, layout, model, weights, placement, layer: 0 };
  let hidden = graph.input('embedded', 'float32', ['tokens', model.hidden]);
  const embeddings = model.layerEmbedding ? layerEmbeddings(top, hidden, model.layerEmbedding) : undefined;
  const byLayer: KeysAndValues[] = [];
  // Past the last layer that writes to the cache, only the wanted rows matter.
  const lastCached = (model.sharing?.fromLayer ?? model.layers) - 1;
  for (let layer = 0; layer < model.layers; layer++) {
    const context = { ...top, layer };
    const pick = layer >= lastCached ? wantedRows : everyRow;
    const attended = sublayer(context, hidden, 'attention', (x) => acrossTokens(context, x, pick, byLayer));
    hidden = graph.op('Add', [layer === lastCached ? pick(hidden) : hidden, attended]);
    hidden = graph.op('Add', [hidden, sublayer(context, hidden, 'mlp', (x) => feedForward(context, x))]);
    if (embeddings) hidden = graph.op('Add', [hidden, fromLayerEmbedding(context, hidden, embeddings, pick)]);
    if (model.layerGain) hidden = graph.op('Mul', [hidden, vector(context, 'layer-gain', 1)]);
  }
  const raw = layout.leave(project(top, layout.enter(normalize(top, hidden, 'final', model.hidden)), 'head'));
  const logits = graph.softCap(graph.scale(raw, 1 / model.logitDivisor), model.logitCap);
  readOut(graph, logits, model.vocabulary, placement.device);
  return graph.encode(opsetFor(placement.device));
}
