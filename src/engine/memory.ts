/** How much memory a model takes, and whether this machine has it. */
import { totalmem } from 'node:os';
import { InputError } from '../core/errors.ts';
import { MB } from '../core/limits.ts';
import { range, sum } from '../core/lists.ts';
import { elementCount } from './checkpoint/tensor.ts';
import type { Architecture, Projection } from './families/architecture.ts';
import type { StoredModel } from './families/index.ts';
import { headsOf, keySourceOf, type Plane, planesOf, statePlanesOf, widthsOf } from './families/shapes.ts';

/** The process itself, a pass's activations and the smallest useful cache. */
const OVERHEAD = 512 * MB;

/** Unless the user sets its limit, the cache stops at the larger of these. */
const AMPLE_CACHE = { bytes: 640 * MB, tokens: 4096 };

const WIDENED_BYTES = 2e9;

export function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** The cache has room for one state of the recurrent layers for every so many of its tokens: 32 by default, more than decode side by side. */
export const TOKENS_PER_STATE = 128;

const MIXER_PROJECTIONS: Record<NonNullable<Architecture['mixer']>['kind'], Projection[]> = {
  convolution: ['input-gate', 'output-gate', 'convolved', 'mixer-output'],
  delta: ['convolved', 'output-gate', 'step', 'strength', 'mixer-output'],
  mamba: ['convolved', 'output-gate', 'step', 'mixer-output'],
};

function projectionsIn(model: Architecture, layer: number): Projection[] {
  const parts: Projection[] = ['up', 'down', 'layer-gate', 'layer-output'];
  if (model.mlp === 'gated') parts.push('gate');
  if (model.mixer && !model.attends[layer]) return [...parts, ...MIXER_PROJECTIONS[model.mixer.kind]];
  parts.push('query', 'output');
  if (keySourceOf(model, layer) !== layer) return parts;
  return headsOf(model, layer).keysAreValues ? [...parts, 'key'] : [...parts, 'key', 'value'];
}

/** The weights of the matrices that a pass multiplies by. Embeddings are read a row at a time, and do not count. */
export function parameterCount(model: Architecture): number {
  const sizeOf = (part: Projection | 'head', layer: number): number => {
    const { inputs, outputs } = widthsOf(model, part, layer);
    return inputs * outputs;
  };
  const inLayers = range(model.layers).flatMap((layer) =>
    projectionsIn(model, layer).map((part) => sizeOf(part, layer)),
  );
  return sum(inLayers) + sizeOf('to-layers', 0) + sizeOf('head', 0);
}

/** The file is mapped, and every pass reads all of it, so it must fit in memory as it is stored. */
function weightBytes(model: StoredModel): number {
  return model.bytesPerWeight * parameterCount(model);
}

/** Of one entry in each of these planes. */
export function entryBytes(planes: Plane[]): number {
  return 4 * sum(planes.map(({ shape }) => elementCount(shape)));
}

/** With its share of the states. */
export function bytesPerToken(model: Architecture): number {
  return entryBytes(planesOf(model)) + entryBytes(statePlanesOf(model)) / TOKENS_PER_STATE;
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
