/** The one decoder that every family is a variation of. */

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
  logitCap?: number;
  /** Rotary frequencies by kind of layer. Without them, positions are learned. */
  rotary?: Record<Reach, number[]>;
  /** For each layer, whether it sees the whole sequence or the last `slidingWindow` tokens. */
  reach: Reach[];
  slidingWindow: number;
  tied: boolean;
  /** Where the checkpoint keeps a weight. */
  source(part: Part, layer: number): Source;
}

export type Reach = 'global' | 'local';
export type Projection = 'query' | 'key' | 'value' | 'output' | 'gate' | 'up' | 'down';
export type Norm = `${'attention' | 'mlp'}-${'before' | 'after'}` | 'query-norm' | 'key-norm' | 'final';
export type Part = Projection | Norm | 'embedding' | 'positions' | 'head';

export interface Source {
  /** The tensor's name without `.weight` or `.bias`. */
  module: string;
  /** The matrix is stored input by output, not output by input. */
  inputMajor?: boolean;
  /** The tensor holds query, key and value side by side, and this is the one to take. */
  third?: number;
}

export interface Family {
  /** `model_type` in config.json. */
  name: string;
  describe(config: unknown): Architecture;
}
