/** A tensor in a checkpoint's file, and its reading as float32. */
import { closeSync, openSync, readSync } from 'node:fs';
import { InputError } from '../../core/errors.ts';

export interface TensorEntry {
  path: string;
  /** Of the first byte in the file. */
  offset: number;
  dtype: string;
  shape: number[];
}

export const bytesPerElement: Record<string, number | undefined> = { F32: 4, F16: 2, BF16: 2 };

export function elementCount(shape: number[]): number {
  return shape.reduce((count, size) => count * size, 1);
}

/** `count` entries along a tensor's first axis, which lie together in its file. */
export function rowsOf(tensor: TensorEntry, first: number, count: number): TensorEntry {
  const [, ...rest] = tensor.shape;
  return { ...tensor, offset: tensor.offset + first * bytesOf({ ...tensor, shape: rest }), shape: [count, ...rest] };
}

export function bytesOf({ dtype, shape }: TensorEntry): number {
  return elementCount(shape) * (bytesPerElement[dtype] as number);
}

/** Fills `target` from the file, or says that the file ends too soon. */
export function readInto(path: string, offset: number, target: ArrayBufferView): void {
  const bytes = new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
  const file = openSync(path, 'r');
  try {
    let done = 0;
    while (done < bytes.length) {
      const length = readSync(file, bytes, done, Math.min(bytes.length - done, 2 ** 30), offset + done);
      if (length === 0) throw new InputError(`${path} is cut short. Download or copy it again.`);
      done += length;
    }
  } finally {
    closeSync(file);
  }
}

function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent === 0 ? sign * fraction * 2 ** -14 : sign * (1 + fraction) * 2 ** (exponent - 15);
}

let halves: Float32Array | undefined;

export function readTensor({ path, offset, dtype, shape }: TensorEntry): Float32Array {
  const values = new Float32Array(elementCount(shape));
  if (dtype === 'F32') {
    readInto(path, offset, values);
    return values;
  }
  // The 16-bit values go into the upper half of the result, and are widened in place from the front.
  const narrow = new Uint16Array(values.buffer, values.length * 2);
  readInto(path, offset, narrow);
  if (dtype === 'BF16') {
    const wide = new Uint32Array(values.buffer);
    for (let index = 0; index < wide.length; index++) wide[index] = narrow[index] << 16;
  } else {
    halves ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfToFloat(bits));
    for (let index = 0; index < values.length; index++) values[index] = halves[narrow[index]];
  }
  return values;
}
