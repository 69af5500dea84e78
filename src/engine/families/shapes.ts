/** The sizes that follow from an architecture. */
import { range } from '../../core/lists.ts';
import type { Architecture, HeadShape, Projection, Recurrence } from './architecture.ts';

export function headsOf(model: Architecture, layer: number): HeadShape {
  return (model.reach[layer] === 'global' && model.globalHeads) || model;
}

/** The layer whose keys and values this one attends to: itself, unless it shares another's. */
export function keySourceOf({ sharing, reach }: Architecture, layer: number): number {
  return sharing && layer >= sharing.fromLayer ? reach.lastIndexOf(reach[layer], sharing.fromLayer - 1) : layer;
}

export function recurrenceOf({ mixer }: Architecture): Recurrence | undefined {
  return mixer?.kind === 'convolution' ? undefined : mixer;
}

/** How many channels a mixer convolves, and how many it gives. */
export function channelsOf(model: Architecture): { convolved: number; mixed: number } {
  const recurrence = recurrenceOf(model);
  if (!recurrence) return { convolved: model.hidden, mixed: model.hidden };
  const mixed = recurrence.heads * recurrence.valueSize;
  return { convolved: mixed + 2 * recurrence.keyHeads * recurrence.keySize, mixed };
}

export function widthsOf(
  model: Architecture,
  projection: Projection | 'head',
  layer: number,
): { inputs: number; outputs: number } {
  const { hidden, sharing, layerEmbedding = 0 } = model;
  const { kvHeads, headSize } = headsOf(model, layer);
  const { convolved, mixed } = channelsOf(model);
  const intermediate = sharing && layer >= sharing.fromLayer ? sharing.intermediate : model.intermediate;
  const queries = model.heads * headSize;
  const stateHeads = recurrenceOf(model)?.heads ?? 0;
  const [inputs, outputs] = {
    query: [hidden, model.gatedAttention ? 2 * queries : queries],
    key: [hidden, kvHeads * headSize],
    value: [hidden, kvHeads * headSize],
    output: [queries, hidden],
    gate: [hidden, intermediate],
    up: [hidden, intermediate],
    down: [intermediate, hidden],
    convolved: [hidden, convolved],
    'input-gate': [hidden, convolved],
    'output-gate': [hidden, mixed],
    step: [hidden, stateHeads],
    strength: [hidden, stateHeads],
    'mixer-output': [mixed, hidden],
    'to-layers': [hidden, model.layers * layerEmbedding],
    'layer-gate': [hidden, layerEmbedding],
    'layer-output': [layerEmbedding, hidden],
    head: [hidden, model.vocabulary],
  }[projection];
  return { inputs, outputs };
}

/** A layer's part of the cache. `shape` is that of one token's entry, or of one state. */
export interface Plane {
  name: string;
  shape: number[];
}

/** What a layer keeps of every token: its keys and values, or what a convolution takes in. */
export function planesIn(model: Architecture, layer: number): Plane[] {
  if (!model.attends[layer]) return recurrenceOf(model) ? [] : [{ name: `convolved.${layer}`, shape: [model.hidden] }];
  if (keySourceOf(model, layer) !== layer) return [];
  const { kvHeads, headSize } = headsOf(model, layer);
  return ['keys', 'values'].map((name) => ({ name: `${name}.${layer}`, shape: [kvHeads, headSize] }));
}

/** What a recurrent layer knows after a token: the last inputs of its convolution, and its heads' states. */
export function statePlanesIn(model: Architecture, layer: number): Plane[] {
  const recurrence = recurrenceOf(model);
  if (!recurrence || model.attends[layer]) return [];
  const { taps, heads, keySize, valueSize } = recurrence;
  return [
    { name: `tail.${layer}`, shape: [taps - 1, channelsOf(model).convolved] },
    { name: `state.${layer}`, shape: [heads, keySize, valueSize] },
  ];
}

export function planesOf(model: Architecture): Plane[] {
  return range(model.layers).flatMap((layer) => planesIn(model, layer));
}

export function statePlanesOf(model: Architecture): Plane[] {
  return range(model.layers).flatMap((layer) => statePlanesIn(model, layer));
}
