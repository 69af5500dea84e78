/** What crosses between the parent and the engine's process: token ids in, log-probabilities out. */

import type { Head } from '../core/message.ts';

export const devices = ['cpu', 'webgpu', 'cuda'] as const;
export type Device = (typeof devices)[number];

/** In nats: how far a fast path or a GPU may be from the plain pass on the CPU. */
export const AGREEMENT = 1e-3;

/** How many of the likeliest tokens each row names. */
export const TOP = 6;

/** What is wanted of the distribution of the token that follows position `at`. */
export interface Want {
  at: number;
  ids?: number[];
  full?: boolean;
}

/** No token from position `since` on attends to those in [from, to), in these heads or else in all. */
export interface HiddenTokens {
  from: number;
  to: number;
  /** At least `to`. */
  since: number;
  heads?: Head[];
}

/** A whole sequence. Its wants are in order of position, with at most one for each. */
export interface Request {
  ids: Int32Array;
  wants: Want[];
  hidden?: HiddenTokens[];
}

export interface TokenOdds {
  id: number;
  logprob: number;
}

/** Requests at the same context may share one, so it must never be written to. */
export interface Distribution {
  /** Of the ids asked for, in their order. */
  logprobs: readonly number[];
  /** The likeliest first. */
  top: readonly TokenOdds[];
  full?: ArrayLike<number>;
}

export interface Progress {
  /** Downloading counts bytes; scoring counts requests. */
  stage: 'download' | 'load' | 'score';
  done: number;
  total: number;
}
export type OnProgress = (progress: Progress) => void;

export interface Placement {
  device: Device;
  threads: number;
  /** Keep the weights in the device's memory as float32, and do not widen them in each pass. */
  widen: boolean;
  /** The path of our own kernels for the CPU, which read the weights in their file. */
  kernels?: string;
  /** The runtime writes the time of each operator to a file whose path starts so, when the model is closed. */
  profile?: string;
}

export interface EngineSettings extends Placement {
  folder: string;
  adapter?: string;
  cacheBytes: number;
  /** Start with the weights in their file, and widen them once the first few passes are done. */
  widenLater?: boolean;
  /** Loading fails unless the model also runs on the device, and agrees with the CPU. */
  onTrial: boolean;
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
export interface DeviceTrial {
  /** The largest, in nats. */
  difference: number;
  ms: number;
  cpuMs: number;
}

export type EngineCommand =
  | { type: 'load'; settings: EngineSettings }
  | { type: 'run'; requests: Request[]; plain: boolean }
  | { type: 'trial'; device: Device; threads: number }
  | { type: 'usage' };

export type ToChild = { id: number } & (EngineCommand | { type: 'cancel' });

export type FromChild = { id: number } & (
  | { type: 'progress'; progress: Progress }
  | { type: 'result'; value: unknown }
  | { type: 'error'; message: string; badInput: boolean }
);
