/**
 * The decoder as an ONNX graph. It takes embedded tokens, a free attention mask and past keys and values, and gives
 * log-probabilities for the wanted rows only.
 */

import type { Weights } from '../checkpoint/weights.ts';
import { type Architecture, widthsOf } from '../families/architecture.ts';
import { parameterCount } from '../memory.ts';
import type { Placement } from '../protocol.ts';
import { attend, opsetFor } from './attention.ts';
import { feedForward, type LayerContext, normalize, project } from './blocks.ts';
import { type EncodedGraph, GraphBuilder, type Value } from './builder.ts';
import { layoutFor } from './layout.ts';
import { readOut } from './read-out.ts';

/** Takes some of the tokens, which lie along this axis or else the first. */
type RowPicker = (all: Value, axis?: number) => Value;

const everyRow: RowPicker = (all) => all;

/** A query or a key, normed and turned by its position. `pick` takes the same rows as `entered` has. */
function positioned(context: LayerContext, entered: Value, part: 'query' | 'key', pick: RowPicker): Value {
  const { graph, layout, model, layer } = context;
  const { headSize, queryKeyNorm } = model;
  const width = widthsOf(model, part).outputs;
  let x = layout.leave(project(context, entered, part));
  if (queryKeyNorm === 'head') x = normalize(context, graph.reshape(x, [-1, headSize]), `${part}-norm`, headSize);
  if (queryKeyNorm === 'projection') x = normalize(context, x, `${part}-norm`, width);
  if (!model.rotated[layer]) return x;
  const reach = model.reach[layer];
  const pairs = model.rotary[reach].rates.length;
  const angles = ['cos', 'sin'].map((name) => pick(graph.input(`${name}.${reach}`, 'float32', ['tokens', pairs])));
  // The tables have a row for each token, so the operator's own positions simply count up from 0.
  return graph.op('ms.RotaryEmbedding', [graph.reshape(x, [1, -1, width]), graph.ints([0]), ...angles], {
    num_heads: width / headSize,
    rotary_embedding_dim: 2 * pairs,
  });
}

function attention(context: LayerContext, x: Value, pick: RowPicker, placement: Placement): Value {
  const { graph, layout, model, layer } = context;
  const entered = layout.enter(x);
  const mask = graph.op('Gather', [
    graph.input(`mask.${model.reach[layer]}`, 'float32', ['maskRows', 'columns']),
    graph.input(`maskRows.${layer}`, 'int32', [`maskHeads.${layer}`, 'tokens']),
  ]);
  const mixed = attend(graph, model, layer, placement, {
    query: positioned(context, pick === everyRow ? entered : layout.enter(pick(x)), 'query', pick),
    key: positioned(context, entered, 'key', everyRow),
    value: layout.leave(project(context, entered, 'value')),
    mask: pick(mask, 1),
  });
  return layout.leave(project(context, layout.enter(mixed), 'output'));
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
  let hidden = graph.input('embedded', 'float32', ['tokens', model.hidden]);
  for (let layer = 0; layer < model.layers; layer++) {
    const context = { graph, layout, model, weights, layer };
    // Past the last layer's keys and values, only the wanted rows matter.
    const pick = layer === model.layers - 1 ? wantedRows : everyRow;
    const attended = sublayer(context, hidden, 'attention', (x) => attention(context, x, pick, placement));
    hidden = graph.op('Add', [pick(hidden), attended]);
    hidden = graph.op('Add', [hidden, sublayer(context, hidden, 'mlp', (x) => feedForward(context, x))]);
  }
  const top = { graph, layout, model, weights, layer: 0 };
  const raw = layout.leave(project(top, layout.enter(normalize(top, hidden, 'final', model.hidden)), 'head'));
  const logits = graph.softCap(graph.scale(raw, 1 / model.logitDivisor), model.logitCap);
  readOut(graph, logits, model.vocabulary, placement.device);
  return graph.encode(opsetFor(placement.device));
}
