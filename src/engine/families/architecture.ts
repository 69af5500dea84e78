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
  /** Where the layers that see the whole sequence have other heads than the rest. */
  globalHeads?: HeadShape;
  vocabulary: number;
  /** The longest sequence that the model takes, in tokens. */
  window: number;
  norm: { kind: 'rms' | 'layer'; epsilon: number /** Added to each stored weight. */; offset: number };
  /** Where norms stand round each sublayer; `after` is before the residual is added. */
  normsAt: ('before' | 'after')[];
  queryKeyNorm: 'none' | 'head' | 'projection';
  /** Each head's values are normed too, with no gain. */
  valueNorm?: boolean;
  /** The query's projection also gives each head a gate for its result. */
  gatedAttention?: boolean;
  /** Queries grow by 1 + rate × log(1 + floor(position / every)). */
  queryGrowth?: { rate: number; every: number };
  /** The last layers may have no keys and values of their own. Each takes those of the last one of its reach that has. */
  sharing?: { fromLayer: number; intermediate: number };
  /** The width of an embedding that each token has for each layer, and that the layer ends by taking in. */
  layerEmbedding?: number;
  /** Each layer's result is multiplied by a stored number. */
  layerGain?: boolean;
  /** For each layer, whether it attends. One that does not has the `mixer` instead. */
  attends: boolean[];
  mixer?: Convolution | Recurrence;
  biased: (Projection | 'convolution')[];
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
  unusedTensors?: RegExp[];
  /** Where the checkpoint keeps a weight. */
  source(part: WeightRole, layer: number): TensorSource;
}

export interface HeadShape {
  kvHeads: number;
  headSize: number;
  /** One projection gives both. */
  keysAreValues?: boolean;
}

/** A gated sum of each channel over the last few tokens. */
export interface Convolution {
  kind: 'convolution';
  /** How many tokens it spans. */
  taps: number;
}

/**
 * A convolution that gives queries, keys and values, and then for each head a state of [keySize, valueSize] that every
 * token decays, writes to and reads. Under the `delta` rule a token first takes out what its key held.
 */
export interface Recurrence {
  kind: 'delta' | 'mamba';
  taps: number;
  heads: number;
  valueSize: number;
  /** Neighbouring heads share their queries and keys. */
  keyHeads: number;
  keySize: number;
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
export type Projection =
  | ('query' | 'key' | 'value' | 'output')
  | ('gate' | 'up' | 'down')
  | ('convolved' | 'input-gate' | 'output-gate' | 'step' | 'strength' | 'mixer-output')
  | ('to-layers' | 'layer-gate' | 'layer-output');

/** Those of `attention` also stand round a mixer. */
export type Norm =
  | `${'attention' | 'mlp'}-${'before' | 'after'}`
  | ('query-norm' | 'key-norm' | 'mixer-norm' | 'to-layers-norm' | 'layer-after' | 'final');

/** These tensors have no `.weight` in their names. */
export type Vector = 'step-bias' | 'decay-rate' | 'skip' | 'layer-gain';

export type Table = 'embedding' | 'positions' | 'layer-embedding';
export type WeightRole = Projection | Norm | Vector | Table | 'convolution' | 'head';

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
  /** It reads `per_layer_config`. */
  hasLayerSettings?: boolean;
  describe(config: unknown): Architecture;
}

/** A valid checkpoint that this engine cannot run, though a server may. */
export class Unsupported extends InputError {}
