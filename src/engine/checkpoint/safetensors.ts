import { statSync } from 'node:fs';
import { z } from 'zod';
import { InputError, withPlace } from '../../core/errors.ts';
import { parseJson, validate } from '../../core/files.ts';
import { sizeLimits } from '../../core/limits.ts';
import { bytesPerElement, elementCount, readInto, type TensorEntry } from './tensor.ts';

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });

/** The file is eight bytes that give the header's length, a JSON header, then the tensors. */
export function listSafetensors(path: string): Map<string, TensorEntry> {
  const { size } = statSync(path);
  const prefix = Buffer.alloc(8);
  readInto(path, 0, prefix);
  const length = Number(prefix.readBigUInt64LE());
  if (length > Math.min(size - 8, sizeLimits.checkpointHeader)) {
    throw new InputError(`${path} is not a whole safetensors file. If it came by git, run "git lfs pull".`);
  }
  const bytes = Buffer.alloc(length);
  readInto(path, 8, bytes);
  return withPlace(path, () => {
    const { __metadata__, ...tensors } = validate(z.record(z.string(), z.unknown()), parseJson(bytes.toString()));
    const entries = Object.entries(validate(z.record(z.string(), entrySchema), tensors));
    const listed = new Map<string, TensorEntry>();
    for (const [name, entry] of entries) {
      const { dtype, shape } = entry;
      const [start, end] = entry.data_offsets;
      const width = bytesPerElement[dtype];
      if (width && end - start !== width * elementCount(shape))
        throw new InputError(`the size of ${name} does not match its shape.`);
      if (8 + length + end > size) throw new InputError('the file is cut short. Download or copy it again.');
      listed.set(name, { path, offset: 8 + length + start, dtype, shape });
    }
    return listed;
  });
}
