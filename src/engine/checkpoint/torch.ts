/**
 * The tensors of a `pytorch_model.bin`: a zip of raw storages and one pickle that describes them. The pickle is read as
 * data. The few names that a state dict uses stand for plain values here, and any other is refused.
 */
import { Parser } from 'pickleparser';
import { openPromise } from 'yauzl';
import { z } from 'zod';
import { InputError, messageOf, withPlace } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import { sizeLimits } from '../../core/limits.ts';
import { bytesPerElement, elementCount, readInto, type TensorEntry } from './tensor.ts';

const DTYPES: Record<string, string | undefined> = { FloatStorage: 'F32', HalfStorage: 'F16', BFloat16Storage: 'BF16' };

const count = z.int().nonnegative();
const tensorSchema = z.object({
  storage: z.object({ dtype: z.string(), key: z.string() }),
  start: count,
  shape: z.array(count),
  strides: z.array(count),
});

interface Member {
  offset: number;
  size: number;
}

function standIn(module: string, name: string): (...values: unknown[]) => unknown {
  if (module === 'collections' && name === 'OrderedDict') return () => ({});
  if (module === 'torch' && name.endsWith('Storage')) return () => DTYPES[name] ?? name;
  if (module === 'torch._utils' && name === '_rebuild_parameter') return (tensor) => tensor;
  if (module === 'torch._utils' && name === '_rebuild_tensor_v2') {
    return (storage, start, shape, strides) => ({ storage, start, shape, strides });
  }
  throw new InputError(`it names ${module}.${name}, which is code and not a tensor. Save the model as safetensors.`);
}

export function parseStateDict(pickle: Uint8Array): Record<string, z.infer<typeof tensorSchema>> {
  const parser = new Parser({
    nameResolver: { resolve: standIn },
    persistentResolver: {
      resolve(id) {
        const [, type, key] = id as unknown as [string, () => string, string];
        return { dtype: type(), key };
      },
    },
  });
  let contents: object;
  try {
    contents = { ...parser.parse<object>(pickle) };
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`its list of tensors is damaged (${messageOf(error)}).`);
  }
  const { _metadata, ...tensors } = contents as Record<string, unknown>;
  return validate(z.record(z.string(), tensorSchema), tensors);
}

/** By their names inside the archive's one top folder. PyTorch stores them uncompressed. */
async function listMembers(path: string): Promise<Map<string, Member>> {
  const members = new Map<string, Member>();
  try {
    const zip = await openPromise(path);
    for await (const entry of zip.eachEntry()) {
      if (entry.compressionMethod !== 0) throw new Error('it was compressed again');
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      members.set(entry.fileName.replace(/^[^/]*\//, ''), { offset: fileDataStart, size: entry.uncompressedSize });
    }
  } catch (error) {
    throw new InputError(
      `${path} is not a whole checkpoint of PyTorch 1.6 or later (${messageOf(error)}). Save the model as safetensors.`,
    );
  }
  return members;
}

export async function listTorchFile(path: string): Promise<Map<string, TensorEntry>> {
  const members = await listMembers(path);
  const described = members.get('data.pkl');
  if (!described || described.size > sizeLimits.checkpointHeader) throw new InputError(`${path} holds no state dict.`);
  const pickle = Buffer.alloc(described.size);
  readInto(path, described.offset, pickle);
  return withPlace(path, () => {
    const tensors = Object.entries(parseStateDict(pickle)).map(([name, tensor]): [string, TensorEntry] => {
      const { storage, start, shape, strides } = tensor;
      const member = members.get(`data/${storage.key}`);
      const width = bytesPerElement[storage.dtype] ?? 0;
      if (!member || (start + elementCount(shape)) * width > member.size)
        throw new InputError(`the data of ${name} is missing.`);
      if (!shape.every((size, axis) => size === 1 || strides[axis] === elementCount(shape.slice(axis + 1)))) {
        throw new InputError(`${name} is not stored contiguously. Save the model as safetensors.`);
      }
      return [name, { path, offset: member.offset + start * width, dtype: storage.dtype, shape }];
    });
    return new Map(tensors);
  });
}
