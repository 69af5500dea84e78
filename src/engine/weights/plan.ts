/** The float32 file that the graph reads: which weights it holds, in which shape, and where. */
import { range } from '../../core/lists.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import type { Architecture, Norm, Part, Projection, Source } from '../families/architecture.ts';

/** ONNX Runtime maps external data from page boundaries. */
const ALIGNMENT = 4096;

export interface PlannedWeight {
  /** A matrix is laid out input by output; a table has a row for each id. */
  kind: 'matrix' | 'table' | 'gain' | 'bias';
  shape: number[];
  offset: number;
  source: Source;
}

export type WeightPlan = Map<string, PlannedWeight>;

export function weightName(part: Part, layer: number, kind: PlannedWeight['kind']): string {
  return `${layer}.${part}.${kind}`;
}

export function planWeights(model: Architecture): WeightPlan {
  const { hidden, intermediate, headSize, vocabulary } = model;
  const queries = model.heads * headSize;
  const keys = model.kvHeads * headSize;
  const plan: WeightPlan = new Map();
  let offset = 0;

  function add(part: Part, layer: number, kind: PlannedWeight['kind'], shape: number[]): void {
    plan.set(weightName(part, layer, kind), { kind, shape, offset, source: model.source(part, layer) });
    offset += Math.ceil((4 * elementCount(shape)) / ALIGNMENT) * ALIGNMENT;
  }
  function norm(part: Norm, layer: number, width: number): void {
    add(part, layer, 'gain', [width]);
    if (model.norm.kind === 'layer') add(part, layer, 'bias', [width]);
  }
  function projection(part: Projection, layer: number, inputs: number, outputs: number): void {
    add(part, layer, 'matrix', [inputs, outputs]);
    if (model.biased.includes(part)) add(part, layer, 'bias', [outputs]);
  }

  add('embedding', 0, 'table', [vocabulary, hidden]);
  if (!model.rotary) add('positions', 0, 'table', [model.window, hidden]);
  for (const layer of range(model.layers)) {
    for (const place of model.normsAt) {
      norm(`attention-${place}`, layer, hidden);
      norm(`mlp-${place}`, layer, hidden);
    }
    projection('query', layer, hidden, queries);
    projection('key', layer, hidden, keys);
    projection('value', layer, hidden, keys);
    projection('output', layer, queries, hidden);
    if (model.queryKeyNorm !== 'none') {
      norm('query-norm', layer, model.queryKeyNorm === 'head' ? headSize : queries);
      norm('key-norm', layer, model.queryKeyNorm === 'head' ? headSize : keys);
    }
    if (model.mlp === 'gated') projection('gate', layer, hidden, intermediate);
    projection('up', layer, hidden, intermediate);
    projection('down', layer, intermediate, hidden);
  }
  norm('final', 0, hidden);
  add('head', 0, 'matrix', [hidden, vocabulary]);
  return plan;
}
