/** What crosses between the parent and the engine's process: token ids in, log-probabilities out. */

export const devices = ['cpu', 'webgpu', 'cuda'] as const;
export type Device = (typeof devices)[number];

/** In nats: how far a fast path or a GPU may be from the plain pass on the CPU. */
export const AGREEMENT = 1e-3;

/** What is wanted of the distribution of the token that follows position `at`. */
export interface Want {
  at: number;
  ids?: number[];
  top?: number;
  full?: boolean;
}

/** A whole sequence. Its wants are in order of position, with at most one for each. */
export interface Request {
  ids: Int32Array;
  wants: Want[];
}

export interface Candidate {
  id: number;
  logprob: number;
}

/** Requests at the same context may share one, so it must never be written to. */
export interface Row {
  /** Of the ids asked for, in their order. */
  logprobs: readonly number[];
  /** The likeliest first; never empty. */
  top: readonly Candidate[];
  full?: ArrayLike<number>;
}

export interface Progress {
  /** Downloading and converting count bytes; scoring counts requests. */
  stage: 'download' | 'convert' | 'load' | 'score';
  done: number;
  total: number;
}
export type OnProgress = (progress: Progress) => void;

export interface EngineSettings {
  folder: string;
  adapter?: string;
  /** Names the converted weights on disk. */
  revision: string;
  device: Device;
  threads: number;
  cacheBytes: number;
}

/** Counts since the engine started. */
export interface EngineUsage {
  passes: number;
  tokens: number;
  rows: number;
  cachedBytes: number;
  peakBytes: number;
}

/** One pass of a small random model, on a device and on the CPU. */
export interface Trial {
  /** The largest, in nats. */
  difference: number;
  ms: number;
  cpuMs: number;
}

export type Call =
  | { type: 'load'; settings: EngineSettings }
  | { type: 'run'; requests: Request[]; plain: boolean }
  | { type: 'trial'; device: Device; threads: number }
  | { type: 'usage' };

export type ToChild = { id: number } & (Call | { type: 'cancel' });

export type FromChild = { id: number } & (
  | { type: 'progress'; progress: Progress }
  | { type: 'result'; value: unknown }
  | { type: 'error'; message: string; badInput: boolean }
);
