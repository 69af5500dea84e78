/** The one decoder that every family is a variation of. */
import { InputError } from '../../core/errors.ts';

export interface Architecture {
  family: string;
  layers: number;
  hidden: number;
  intermediate: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  vocabulary: number;
  /** The longest sequence that the model takes, in tokens. */
  window: number;
  norm: { kind: 'rms' | 'layer'; epsilon: number /** Added to each stored weight. */; offset: number };
  /** Where norms stand round each sublayer; `after` is before the residual is added. */
  normsAt: ('before' | 'after')[];
  queryKeyNorm: 'none' | 'head' | 'projection';
  biased: Projection[];
  mlp: 'gated' | 'plain';
  activation: 'silu' | 'gelu-tanh';
  embeddingScale: number;
  attentionScale: number;
  /** Multiplies each sublayer's result before it is added to the residual. */
  residualScale: number;
  logitDivisor: number;
  /** Soft limits, as cap × tanh(x / cap). */
  attentionCap?: number;
  logitCap?: number;
  learnedPositions: boolean;
  rotary: Record<Reach, Rotary>;
  /** For each layer, whether its queries and keys are turned by their positions. */
  rotated: boolean[];
  /** For each layer, whether it sees the whole sequence or the last `slidingWindow` tokens. */
  reach: Reach[];
  slidingWindow: number;
  tied: boolean;
  /** Tensors that are no part of the language model, such as those of an image encoder. */
  unusedTensors?: RegExp;
  /** Where the checkpoint keeps a weight. */
  source(part: WeightRole, layer: number): TensorSource;
}

export interface Rotary {
  /** Radians a position, for each pair of a head's first values. The values past them are not turned. */
  rates: number[];
  /** Multiplies the cosines and sines. */
  scale: number;
  /** YaRN: the window that it stretches to, which a config often does not state. */
  window?: number;
  /** LongRoPE: every token of a sequence longer than `over` takes these rates instead. */
  long?: { over: number; rates: number[] };
}

export type Reach = 'global' | 'local';
export type Projection = 'query' | 'key' | 'value' | 'output' | 'gate' | 'up' | 'down';
export type Norm = `${'attention' | 'mlp'}-${'before' | 'after'}` | 'query-norm' | 'key-norm' | 'final';
export type WeightRole = Projection | Norm | 'embedding' | 'positions' | 'head';

export interface TensorSource {
  /** The tensor's name without `.weight` or `.bias`. */
  module: string;
  /** The matrix is stored input by output, not output by input. */
  inputMajor?: boolean;
  /** The tensor holds the outputs of these projections, one after another. */
  fused?: Projection[];
}

export interface Family {
  /** `model_type` in config.json. */
  name: string;
  /** The makers' own code, where their configs name it though transformers has the same model built in. */
  ownCode?: string;
  describe(config: unknown): Architecture;
}

/** A valid checkpoint that this engine cannot run, though a server may. */
export class Unsupported extends InputError {}

export function widthsOf(model: Architecture, projection: Projection | 'head'): { inputs: number; outputs: number } {
  const { hidden, intermediate } = model;
  const queries = model.heads * model.headSize;
  const keys = model.kvHeads * model.headSize;
  const [inputs, outputs] = {
    query: [hidden, queries],
    key: [hidden, keys],
    value: [hidden, keys],
    output: [queries, hidden],
    gate: [hidden, intermediate],
    up: [hidden, intermediate],
    down: [intermediate, hidden],
    head: [hidden, model.vocabulary],
  }[projection];
  return { inputs, outputs };
}
