/**
 * What a layer has in place of attention. A convolution looks up each token's nearest ancestors, so it takes any tree.
 * A recurrence lays the tree out as chains side by side, each from a stored state: `../chains.ts` says how.
 */
import type { Convolution, Projection, Recurrence } from '../families/architecture.ts';
import { channelsOf, planesIn, statePlanesIn } from '../families/shapes.ts';
import { activate, type LayerContext, project, type RowPicker, rootMeanNorm, silu, vector } from './blocks.ts';
import type { GraphBuilder, Value } from './builder.ts';
import { joined, pastName, presentName, withPast } from './past.ts';

/** Gives one of the layer's projections of its input, as [tokens, width]. */
type Projected = (part: Projection) => Value;

/** What the delta rule adds to the squared length of a query or a key before it divides by the length. */
const LENGTH_EPSILON = 1e-6;

/** The rows of `table` that an input of this shape names. */
function lookUp(graph: GraphBuilder, table: Value, input: string, shape: (number | string)[]): Value {
  return graph.op('Gather', [table, graph.input(input, 'int32', shape)]);
}

function split(graph: GraphBuilder, x: Value, widths: number[]): Value[] {
  return graph.ops(widths.length, 'Split', [x, graph.ints(widths)], { axis: 1 });
}

/** `table` is [rows, channels], and has a row for each token of the pass and for its nearest ancestors. */
function convolve({ graph, model, weights, layer }: LayerContext, table: Value, taps: number): Value {
  const { module } = model.source('convolution', layer);
  const channels = channelsOf(model).convolved;
  const kernel = graph.stored(weights.take(`${module}.weight`, [channels, 1, taps]));
  const terms = graph.op('Mul', [
    lookUp(graph, table, 'taps', [taps, 'tokens']),
    graph.op('Transpose', [kernel], { perm: [2, 1, 0] }),
  ]);
  const total = graph.op('ReduceSum', [terms, graph.ints([0])], { keepdims: 0 });
  if (!model.biased.includes('convolution')) return total;
  return graph.op('Add', [total, graph.stored(weights.take(`${module}.bias`, [channels]))]);
}

function gatedConvolution(context: LayerContext, projected: Projected, taps: number): Value {
  const { graph, model, placement, layer } = context;
  const [plane] = planesIn(model, layer);
  const gated = graph.op('Mul', [projected('input-gate'), projected('convolved')]);
  const table = joined(graph, withPast(graph, placement, plane, gated));
  return graph.op('Mul', [projected('output-gate'), convolve(context, table, taps)]);
}

/** A recurrent layer's queries, keys and values, side by side. */
function convolvedAfterTails(context: LayerContext, projected: Projected, { taps }: Recurrence): Value {
  const { graph, model, layer } = context;
  const [plane] = statePlanesIn(model, layer);
  const tails = graph.input(pastName(plane), 'float32', ['starts', ...plane.shape]);
  const table = graph.concat([graph.reshape(tails, [-1, channelsOf(model).convolved]), projected('convolved')], 0);
  graph.output(presentName(plane), lookUp(graph, table, 'stopTails', ['stops', taps - 1]));
  return activate(context, convolve(context, table, taps));
}

/** For each token and head: the size of its step, and the logarithm of what that leaves of the state. */
function stepAndDecay(context: LayerContext, projected: Projected, { heads }: Recurrence): [Value, Value] {
  const { graph } = context;
  const step = graph.op('Softplus', [graph.op('Add', [projected('step'), vector(context, 'step-bias', heads)])]);
  const rate = graph.op('Exp', [vector(context, 'decay-rate', heads)]);
  return [step, graph.op('Mul', [step, graph.scale(rate, -1)])];
}

interface Updates {
  query: Value;
  key: Value;
  value: Value;
  decay: Value;
  /** Under the delta rule: how much of what the key held is replaced. */
  strength?: Value;
}

/** Steps through each chain a token at a time. All the operands, and the result, have a row for each token. */
function recur({ graph, model, layer }: LayerContext, recurrence: Recurrence, updates: Updates, scale: number): Value {
  const { heads, keyHeads, valueSize } = recurrence;
  const [, plane] = statePlanesIn(model, layer);
  const inChains = (x: Value): Value => lookUp(graph, x, 'chainTokens', ['chains', 'steps']);
  // Past the end of a short chain, a step with no key and no decay leaves the state as it is.
  const untilEnd = (x: Value): Value =>
    graph.op('Mul', [inChains(x), graph.input('inChain', 'float32', ['chains', 'steps', 1])]);
  const starts = graph.input(pastName(plane), 'float32', ['starts', ...plane.shape]);
  const operands = [
    inChains(updates.query),
    untilEnd(updates.key),
    inChains(updates.value),
    lookUp(graph, starts, 'chainStarts', ['chains']),
    untilEnd(updates.decay),
    ...(updates.strength ? [inChains(updates.strength)] : []),
  ];
  const [read, states] = graph.ops(2, 'ms.LinearAttention', operands, {
    update_rule: updates.strength ? 'gated_delta' : 'gated',
    q_num_heads: keyHeads,
    kv_num_heads: heads,
    scale: { float: scale },
  });
  graph.output(presentName(plane), lookUp(graph, states, 'stopChains', ['stops']));
  return lookUp(graph, graph.reshape(read, [-1, heads * valueSize]), 'tokenSteps', ['tokens']);
}

function normGain({ graph, model, weights, layer }: LayerContext, width: number): Value {
  return graph.stored(weights.take(`${model.source('mixer-norm', layer).module}.weight`, [width]));
}

function gatedDelta(context: LayerContext, projected: Projected, recurrence: Recurrence): Value {
  const { graph, model } = context;
  const { heads, valueSize, keyHeads, keySize } = recurrence;
  const [keyWidth, valueWidth] = [keyHeads * keySize, heads * valueSize];
  const convolved = convolvedAfterTails(context, projected, recurrence);
  const [query, key, value] = split(graph, convolved, [keyWidth, keyWidth, valueWidth]);
  const ofUnitLength = (x: Value): Value => {
    const normed = rootMeanNorm(graph, x, keySize, LENGTH_EPSILON / keySize, graph.filled(keySize, keySize ** -0.5));
    return graph.reshape(normed, [-1, keyWidth]);
  };
  const [, decay] = stepAndDecay(context, projected, recurrence);
  const strength = graph.op('Sigmoid', [projected('strength')]);
  const updates = { query: ofUnitLength(query), key: ofUnitLength(key), value, decay, strength };
  const read = recur(context, recurrence, updates, keySize ** -0.5);
  const normed = rootMeanNorm(graph, read, valueSize, model.norm.epsilon, normGain(context, valueSize));
  return graph.op('Mul', [graph.reshape(normed, [-1, valueWidth]), silu(graph, projected('output-gate'))]);
}

/** Mamba 2, whose papers call the values x, the keys B and the queries C. */
function mamba(context: LayerContext, projected: Projected, recurrence: Recurrence): Value {
  const { graph, model } = context;
  const { heads, valueSize, keyHeads, keySize } = recurrence;
  const [keyWidth, valueWidth] = [keyHeads * keySize, heads * valueSize];
  const convolved = convolvedAfterTails(context, projected, recurrence);
  const [value, key, query] = split(graph, convolved, [valueWidth, keyWidth, keyWidth]);
  const valueTimes = (byHead: Value): Value => {
    const product = graph.op('Mul', [
      graph.reshape(value, [-1, heads, valueSize]),
      graph.reshape(byHead, [-1, heads, 1]),
    ]);
    return graph.reshape(product, [-1, valueWidth]);
  };
  const [step, decay] = stepAndDecay(context, projected, recurrence);
  const read = recur(context, recurrence, { query, key, value: valueTimes(step), decay }, 1);
  const withSkip = graph.op('Add', [read, valueTimes(vector(context, 'skip', heads))]);
  const gated = graph.op('Mul', [withSkip, silu(graph, projected('output-gate'))]);
  const normed = rootMeanNorm(graph, gated, valueWidth / keyHeads, model.norm.epsilon);
  return graph.op('Mul', [graph.reshape(normed, [-1, valueWidth]), normGain(context, valueWidth)]);
}

/** `x` has every token of the pass, and the result has those that `pick` takes. */
export function mix(context: LayerContext, mixer: Convolution | Recurrence, x: Value, pick: RowPicker): Value {
  const { layout } = context;
  const entered = layout.enter(x);
  const projected: Projected = (part) => layout.leave(project(context, entered, part));
  const mixed =
    mixer.kind === 'convolution'
      ? gatedConvolution(context, projected, mixer.taps)
      : { delta: gatedDelta, mamba }[mixer.kind](context, projected, mixer);
  return layout.leave(project(context, layout.enter(pick(mixed)), 'mixer-output'));
}
