/** How much memory a model takes, and whether this machine has it. */
import { totalmem } from 'node:os';
import { InputError } from '../core/errors.ts';
import { MB } from '../core/limits.ts';
import { sum } from '../core/lists.ts';
import { type Architecture, type Projection, widthsOf } from './families/architecture.ts';
import type { StoredModel } from './families/index.ts';

/** The process itself, a pass's activations and the smallest useful cache. */
const OVERHEAD = 512 * MB;

/** Unless the user sets its limit, the cache stops at the larger of these. */
const AMPLE_CACHE = { bytes: 640 * MB, tokens: 4096 };

const WIDENED_BYTES = 2e9;

export function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** The weights of the matrices that a pass multiplies by. The embedding is read a row at a time, and does not count. */
export function parameterCount(model: Architecture): number {
  const sizeOf = (part: Projection | 'head'): number => widthsOf(model, part).inputs * widthsOf(model, part).outputs;
  const inLayer: Projection[] = ['query', 'key', 'value', 'output', 'up', 'down'];
  if (model.mlp === 'gated') inLayer.push('gate');
  return model.layers * sum(inLayer.map(sizeOf)) + sizeOf('head');
}

/** The file is mapped, and every pass reads all of it, so it must fit in memory as it is stored. */
function weightBytes(model: StoredModel): number {
  return model.bytesPerWeight * parameterCount(model);
}

export function bytesPerToken({ layers, kvHeads, headSize }: Architecture): number {
  return 4 * 2 * layers * kvHeads * headSize;
}

/** Room for `tokens`, within a third of the memory that the weights leave. */
export function cacheBytesFor(model: StoredModel, tokens: number): number {
  const ample = Math.max(AMPLE_CACHE.bytes, AMPLE_CACHE.tokens * bytesPerToken(model));
  return Math.min(tokens * bytesPerToken(model), ample, (machineBytes() - weightBytes(model)) / 3);
}

export function checkFits(model: StoredModel, available: number = machineBytes()): void {
  const needed = weightBytes(model) + OVERHEAD;
  if (needed <= available) return;
  const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
  throw new InputError(
    `This model will not fit in memory: it needs about ${gigabytes(needed)}, ` +
      `and this machine has ${gigabytes(available)}. Choose a smaller model, or run it through a server.`,
  );
}

/** Whether a model is small enough to keep in float32, which saves widening it in every pass. */
export function isWorthWidening(model: StoredModel): boolean {
  return model.bytesPerWeight < 4 && 4 * parameterCount(model) <= Math.min(WIDENED_BYTES, machineBytes() / 4);
}
