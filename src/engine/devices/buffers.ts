/** WebGPU promises no buffer over 256 MiB. A larger one may load, and then fail in the first pass. */
import { InputError } from '../../core/errors.ts';
import type { Architecture } from '../families/architecture.ts';

const FLOATS_IN_A_BUFFER = 2 ** 26;

/** Work is cut to half the limit, which is also the most that WebGPU promises to bind at once. */
export const FLOATS_AIMED_AT = FLOATS_IN_A_BUFFER / 2;

/** Refuses a pass that cannot be cut any smaller: one with a very long context, or a long plain one. */
export function checkBuffers(model: Architecture, tokens: number, columns: number, rows: number): void {
  const scores = model.heads * tokens * columns;
  const keys = model.kvHeads * model.headSize * columns;
  const largest = Math.max(scores, keys, model.intermediate * tokens, model.vocabulary * rows);
  if (largest <= FLOATS_IN_A_BUFFER) return;
  throw new InputError(
    `A pass over ${columns - 1} tokens needs a buffer of ${Math.ceil(largest / 2 ** 18)} MiB, and WebGPU promises 256. Use --device cpu.`,
  );
}
