/**
 * The decoder as an ONNX graph. It takes embedded tokens, a free attention mask and past keys and values, and gives
 * log-probabilities for the wanted rows only.
 */
import { range } from '../../core/lists.ts';
import type { Architecture, Norm, Part, Projection } from '../families/architecture.ts';
import type { Device } from '../protocol.ts';
import { type PlannedWeight, type WeightPlan, weightName } from '../weights/plan.ts';
import { attend, opsetFor } from './attention.ts';
import { GraphBuilder, type Value } from './builder.ts';

export function buildDecoder(model: Architecture, plan: WeightPlan, file: string, device: Device): Uint8Array {
  const graph = new GraphBuilder();
  const rows = graph.input('rows', 'int32', ['rows']);

  function weight(part: Part, layer: number, kind: PlannedWeight['kind']): Value | undefined {
    const name = weightName(part, layer, kind);
    const planned = plan.get(name);
    return planned && graph.stored(name, { file, ...planned });
  }

  function project(x: Value, part: Projection | 'head', layer: number): Value {
    const product = graph.op('MatMul', [x, weight(part, layer, 'matrix') as Value]);
    const bias = weight(part, layer, 'bias');
    return bias ? graph.op('Add', [product, bias]) : product;
  }

  /** Passes `x` through where the family has no such norm. */
  function normalize(x: Value, part: Norm, layer: number): Value {
    const [gain, bias] = [weight(part, layer, 'gain'), weight(part, layer, 'bias')];
    if (!gain) return x;
    const settings = { axis: -1, epsilon: { float: model.norm.epsilon } };
    return bias
      ? graph.op('LayerNormalization', [x, gain, bias], settings)
      : graph.op('SimplifiedLayerNormalization', [x, gain], settings);
  }

  /** A query or a key, normed and turned by its position. `pick` takes the same rows as `x` has. */
  function positioned(x: Value, part: 'query' | 'key', layer: number, pick: (all: Value) => Value): Value {
    const heads = part === 'query' ? model.heads : model.kvHeads;
    let projected = project(x, part, layer);
    if (model.queryKeyNorm === 'head') projected = graph.reshape(projected, [-1, model.headSize]);
    projected = normalize(projected, `${part}-norm`, layer);
    if (!model.rotary) return projected;
    const angles = ['cos', 'sin'].map((name) =>
      pick(graph.input(`${name}.${model.reach[layer]}`, 'float32', ['tokens', model.headSize / 2])),
    );
    // The tables have a row for each token, so the operator's own positions simply count up from 0.
    const batch = graph.reshape(projected, [1, -1, heads * model.headSize]);
    return graph.op('ms.RotaryEmbedding', [batch, graph.ints([0]), ...angles]);
  }

  function feedForward(x: Value, layer: number): Value {
    const activate = (value: Value): Value =>
      model.activation === 'silu'
        ? graph.op('ms.QuickGelu', [value], { alpha: { float: 1 } })
        : graph.op('ms.FastGelu', [value]);
    const up = project(x, 'up', layer);
    const inner = model.mlp === 'gated' ? graph.op('Mul', [activate(project(x, 'gate', layer)), up]) : activate(up);
    return project(inner, 'down', layer);
  }

  const every = (all: Value): Value => all;
  const wanted = (all: Value): Value => graph.op('Gather', [all, rows]);
  let hidden = graph.input('embedded', 'float32', ['tokens', model.hidden]);
  for (const layer of range(model.layers)) {
    // Past the last layer's keys and values, only the wanted rows matter.
    const pick = layer === model.layers - 1 ? wanted : every;
    const normed = normalize(hidden, 'attention-before', layer);
    const mixed = attend(graph, model, layer, device, {
      query: positioned(pick(normed), 'query', layer, pick),
      key: positioned(normed, 'key', layer, every),
      value: project(normed, 'value', layer),
      mask: pick(graph.input(`mask.${model.reach[layer]}`, 'float32', ['tokens', 'columns'])),
    });
    hidden = graph.op('Add', [pick(hidden), normalize(project(mixed, 'output', layer), 'attention-after', layer)]);
    const fed = feedForward(normalize(hidden, 'mlp-before', layer), layer);
    hidden = graph.op('Add', [hidden, normalize(fed, 'mlp-after', layer)]);
  }
  readOut(graph, project(normalize(hidden, 'final', 0), 'head', 0), model.logitCap);
  return graph.encode(opsetFor(device));
}

/** Reduces whole rows of the vocabulary to the few numbers that were asked for. */
function readOut(graph: GraphBuilder, raw: Value, cap: number | undefined): void {
  const logits = cap
    ? graph.op('Mul', [graph.op('Tanh', [graph.op('Div', [raw, graph.float(cap)])]), graph.float(cap)])
    : raw;
  const logprobs = graph.op('LogSoftmax', [logits], { axis: -1 });
  const [values, ids] = graph.ops(2, 'TopK', [logprobs, graph.input('k', 'int64', [1])]);
  graph.output('top.logprobs', values);
  graph.output('top.ids', ids, 'int64');
  graph.output('picked', graph.op('Gather', [graph.reshape(logprobs, [-1]), graph.input('picks', 'int32', ['picks'])]));
  graph.output('full', graph.op('Gather', [logprobs, graph.input('fullRows', 'int32', ['fullRows'])]));
}
