/** A layer's attention, from its normed input to what it adds to the residual. */
import { headsOf, planesIn } from '../families/shapes.ts';
import { attend } from './attention.ts';
import { everyRow, type LayerContext, normalize, project, type RowPicker, rootMeanNorm } from './blocks.ts';
import type { Value } from './builder.ts';
import { type Entries, withPast } from './past.ts';

export interface KeysAndValues {
  keys: Entries;
  values: Entries;
}

/** A query or a key, normed and turned by its position. `pick` takes the same rows as `projected` has. */
function positioned(context: LayerContext, projected: Value, part: 'query' | 'key', pick: RowPicker): Value {
  const { graph, model, layer } = context;
  const { kvHeads, headSize } = headsOf(model, layer);
  const heads = part === 'query' ? model.heads : kvHeads;
  let x = projected;
  if (model.queryKeyNorm === 'head') x = normalize(context, graph.reshape(x, [-1, headSize]), `${part}-norm`, headSize);
  if (model.queryKeyNorm === 'projection') x = normalize(context, x, `${part}-norm`, heads * headSize);
  if (!model.rotated[layer]) return x;
  const reach = model.reach[layer];
  const pairs = model.rotary[reach].rates.length;
  const angles = ['cos', 'sin'].map((name) => pick(graph.input(`${name}.${reach}`, 'float32', ['tokens', pairs])));
  // The tables have a row for each token, so the operator's own positions simply count up from 0.
  return graph.op('ms.RotaryEmbedding', [graph.reshape(x, [1, -1, heads * headSize]), graph.ints([0]), ...angles], {
    num_heads: heads,
    rotary_embedding_dim: 2 * pairs,
  });
}

/** `entered` has every token of the pass. */
export function keysAndValues(context: LayerContext, entered: Value): KeysAndValues {
  const { graph, layout, model, placement, layer } = context;
  const { headSize, keysAreValues } = headsOf(model, layer);
  const [keyPlane, valuePlane] = planesIn(model, layer);
  const key = layout.leave(project(context, entered, 'key'));
  let value = keysAreValues ? key : layout.leave(project(context, entered, 'value'));
  if (model.valueNorm) value = rootMeanNorm(graph, value, headSize, model.norm.epsilon);
  return {
    keys: withPast(graph, placement, keyPlane, positioned(context, key, 'key', everyRow)),
    values: withPast(graph, placement, valuePlane, value),
  };
}

function queryAndGate(context: LayerContext, entered: Value): { query: Value; gate?: Value } {
  const { graph, layout, model, layer } = context;
  const { headSize } = headsOf(model, layer);
  const projected = layout.leave(project(context, entered, 'query'));
  if (!model.gatedAttention) return { query: projected };
  const halves = graph.ops(
    2,
    'Split',
    [graph.reshape(projected, [-1, 2 * headSize]), graph.ints([headSize, headSize])],
    {
      axis: 1,
    },
  );
  const [query, gate] = halves.map((half) => graph.reshape(half, [-1, model.heads * headSize]));
  return { query, gate };
}

/** `entered` has the rows that `pick` takes. */
export function selfAttention(context: LayerContext, entered: Value, seen: KeysAndValues, pick: RowPicker): Value {
  const { graph, layout, model, placement, layer } = context;
  const { kvHeads, headSize } = headsOf(model, layer);
  const mask = graph.op('Gather', [
    graph.input(`mask.${model.reach[layer]}`, 'float32', ['maskRows', 'columns']),
    graph.input(`maskRows.${layer}`, 'int32', [`maskHeads.${layer}`, 'tokens']),
  ]);
  const projected = queryAndGate(context, entered);
  let query = positioned(context, projected.query, 'query', pick);
  if (model.queryGrowth) query = graph.op('Mul', [query, pick(graph.input('queryGrowth', 'float32', ['tokens', 1]))]);
  let mixed = attend(graph, { ...model, kvHeads, headSize }, placement, { query, ...seen, mask: pick(mask, 1) });
  if (projected.gate) mixed = graph.op('Mul', [mixed, graph.op('Sigmoid', [projected.gate])]);
  return layout.leave(project(context, layout.enter(mixed), 'output'));
}
