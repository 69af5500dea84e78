import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../../src/core/errors.ts';
import { listSafetensors } from '../../src/engine/checkpoint/safetensors.ts';
import { readTensor } from '../../src/engine/checkpoint/tensor.ts';
import { listTorchFile, parseStateDict } from '../../src/engine/checkpoint/torch.ts';
import { checkpoint, fileWith } from '../support/files.ts';

it('widens half floats exactly, at the edges of their range too', () => {
  const read = (dtype, bits) => [
    ...readTensor({ path: fileWith(Uint16Array.from(bits)), offset: 0, dtype, shape: [bits.length] }),
  ];
  expect(read('F16', [0x3c00, 0xc000, 0x7bff, 0x0001, 0x7c00, 0x3555])).toEqual([
    1,
    -2,
    65_504,
    2 ** -24,
    Number.POSITIVE_INFINITY,
    0.333251953125,
  ]);
  expect(read('BF16', [0x3f80, 0xc049, 0x0080])).toEqual([1, -3.140625, 2 ** -126]);
});

it('refuses a pickle that names code', () => {
  expect(() => parseStateDict(Buffer.from("cos\nsystem\n(S'true'\ntR."))).toThrow('os.system, which is code');
});

it('says what to do with a git-lfs pointer or a cut file', () => {
  expect(() => listSafetensors(fileWith('version https://git-lfs.github.com/spec/v1\n'))).toThrow('git lfs pull');
  expect(() => listSafetensors(fileWith(readFileSync(checkpoint('llama/model.safetensors')).subarray(0, -9)))).toThrow(
    'cut short',
  );
});

it.each([
  ['llama/model.safetensors', listSafetensors],
  ['olmo2/pytorch_model.bin', listTorchFile],
])('reads a damaged header of %s, or gives an input error', (name, list) => {
  const whole = readFileSync(checkpoint(name));
  const path = fileWith('');
  return fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(2200), fc.nat(255)), { minLength: 1, maxLength: 3 }), async (edits) => {
      const bytes = Buffer.from(whole);
      for (const [at, value] of edits) bytes[at] = value;
      writeFileSync(path, bytes);
      try {
        for (const entry of (await list(path)).values()) readTensor(entry);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 200 },
  );
});
