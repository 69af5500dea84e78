/** Turns a checkpoint's tensors, and an adapter's, into the planned weights. */
import { InputError } from '../../core/errors.ts';
import { addLowRank, readAdapterConfig } from '../checkpoint/lora.ts';
import { readTensor, type TensorEntry } from '../checkpoint/tensor.ts';
import { listTensors } from '../checkpoint/tensors.ts';
import type { Architecture } from '../families/architecture.ts';
import type { PlannedWeight } from './plan.ts';

/** Buffers that older savers stored, and that the graph computes for itself. */
const COMPUTED = /\.(attn\.bias|attn\.masked_bias|rotary_emb\.inv_freq)$/;

export interface WeightReader {
  read(weight: PlannedWeight): Float32Array;
  /** Refuses tensors that nothing read: they mean a model other than the one that would run. */
  checkAllRead(): void;
}

function transpose(values: Float32Array, rows: number, columns: number): Float32Array {
  const result = new Float32Array(values.length);
  // Bands of rows keep both the reads and the writes in the processor's cache.
  for (let band = 0; band < rows; band += 16) {
    const end = Math.min(band + 16, rows);
    for (let column = 0; column < columns; column++) {
      for (let row = band; row < end; row++) result[column * rows + row] = values[row * columns + column];
    }
  }
  return result;
}

function takeThird(values: Float32Array, third: number, width: number): Float32Array {
  const result = new Float32Array(values.length / 3);
  for (let start = 0; start < result.length; start += width) {
    const from = 3 * start + third * width;
    result.set(values.subarray(from, from + width), start);
  }
  return result;
}

export async function openWeights(model: Architecture, folder: string, adapter?: string): Promise<WeightReader> {
  const base = await listTensors(folder);
  const changes = adapter ? await listTensors(adapter) : new Map<string, TensorEntry>();
  const lora = adapter ? readAdapterConfig(adapter) : undefined;
  const unread = new Set([...base.keys(), ...changes.keys()].filter((name) => !COMPUTED.test(name)));

  /** An adapter may carry whole tensors, such as a retrained head, in place of the base's. */
  function take(name: string): TensorEntry | undefined {
    const wrapped = name.replace(/\.(\w+)$/, '.base_layer.$1');
    unread.delete(name);
    unread.delete(wrapped);
    return changes.get(name) ?? changes.get(wrapped) ?? base.get(name);
  }

  function read({ kind, shape, source }: PlannedWeight): Float32Array {
    const name = `${source.module}.${kind === 'bias' ? 'bias' : 'weight'}`;
    // As in transformers, a head that the checkpoint stores is used even when the config calls it tied.
    const tied = model.tied && source.module === model.source('head', 0).module;
    const entry = take(name) ?? (tied ? base.get(`${model.source('embedding', 0).module}.weight`) : undefined);
    if (!entry) throw new InputError(`${folder} has no tensor ${name}, which its config.json calls for.`);
    const width = shape[shape.length - 1];
    const whole = source.third === undefined ? shape : [...shape.slice(0, -1), 3 * width];
    const flipped = kind === 'matrix' && !source.inputMajor;
    const stored = flipped ? whole.toReversed() : whole;
    if (`${entry.shape}` !== `${stored}`) {
      throw new InputError(`${entry.path}: ${name} has shape [${entry.shape}], and config.json calls for [${stored}].`);
    }
    const values = flipped ? transpose(readTensor(entry), stored[0], stored[1]) : readTensor(entry);
    if (lora && kind === 'matrix') {
      const [a, b] = ['A', 'B'].map((side) => take(`${source.module}.lora_${side}.weight`));
      if (a && b) addLowRank(values, a, b, lora);
      else if (a || b) throw new InputError(`${adapter} has only half of the LoRA pair for ${source.module}.`);
    }
    if (kind === 'gain') return values.map((value) => value + model.norm.offset);
    return source.third === undefined ? values : takeThird(values, source.third, width);
  }

  function checkAllRead(): void {
    if (unread.size === 0) return;
    const examples = [...unread].slice(0, 3).join(', ');
    throw new InputError(
      `${adapter ?? folder} has ${unread.size} tensors that a ${model.family} model of this config does not use (${examples}).`,
    );
  }

  return { read, checkAllRead };
}
