/** How much memory a model takes, and whether this machine has it. */
import { totalmem } from 'node:os';
import { InputError } from '../core/errors.ts';
import { MB } from '../core/limits.ts';
import { sum } from '../core/lists.ts';
import { elementCount } from './checkpoint/tensor.ts';
import type { Architecture } from './families/architecture.ts';
import { planWeights } from './weights/plan.ts';

/** The process itself, a pass's activations and the smallest useful cache. */
const OVERHEAD = 512 * MB;

export function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** The embedding tables are read from disk a row at a time, and do not count. */
export function weightBytes(architecture: Architecture): number {
  const resident = [...planWeights(architecture).values()].filter(({ kind }) => kind !== 'table');
  return 4 * sum(resident.map(({ shape }) => elementCount(shape)));
}

export function bytesPerToken({ layers, kvHeads, headSize }: Architecture): number {
  return 4 * 2 * layers * kvHeads * headSize;
}

/** Room for `tokens`, within a third of the memory that the weights leave. */
export function cacheBytesFor(architecture: Architecture, tokens: number): number {
  return Math.min(tokens * bytesPerToken(architecture), (machineBytes() - weightBytes(architecture)) / 3);
}

export function checkFits(architecture: Architecture, available: number = machineBytes()): void {
  const needed = weightBytes(architecture) + OVERHEAD;
  if (needed <= available) return;
  const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
  throw new InputError(
    `This model will not fit in memory: it needs about ${gigabytes(needed)} in float32, ` +
      `and this machine has ${gigabytes(available)}. Choose a smaller model.`,
  );
}
