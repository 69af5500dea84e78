/** WebGPU promises no buffer over 256 MiB. A larger one may load, and then fail in the first pass. */
import { InputError } from '../../core/errors.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import type { Architecture } from '../families/architecture.ts';
import { channelsOf, planesOf, widthsOf } from '../families/shapes.ts';

const FLOATS_IN_A_BUFFER = 2 ** 26;

/** Work is cut to half the limit, which is also the most that WebGPU promises to bind at once. */
export const FLOATS_AIMED_AT = FLOATS_IN_A_BUFFER / 2;

/** The most floats that a token has in one plane of the cache. */
export function widestPlane(model: Architecture): number {
  return Math.max(...planesOf(model).map(({ shape }) => elementCount(shape)));
}

/** Refuses a pass that cannot be cut any smaller: one with a very long context, or a long plain one. */
export function checkBuffers(model: Architecture, tokens: number, columns: number, rows: number): void {
  const scores = model.heads * tokens * columns;
  const inner = widthsOf(model, 'up', model.layers - 1).outputs * tokens;
  const convolved = (model.mixer?.taps ?? 0) * channelsOf(model).convolved * tokens;
  const largest = Math.max(scores, widestPlane(model) * columns, inner, convolved, model.vocabulary * rows);
  if (largest <= FLOATS_IN_A_BUFFER) return;
  throw new InputError(
    `A pass over ${columns - 1} tokens needs a buffer of ${Math.ceil(largest / 2 ** 18)} MiB, and WebGPU promises 256. Use --device cpu.`,
  );
}
