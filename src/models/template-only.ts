/** A checkpoint's template and tokenizer with no engine, for work that needs its prompts and none of its scores. */
import { InputError } from '../core/errors.ts';
import { resolveCheckpoint } from '../engine/checkpoint/resolve.ts';
import type { LoadOptions } from './load.ts';
import { Prompts } from './text/prompts.ts';
import { readerOf } from './text/reader.ts';
import { ModelTokenizer } from './text/tokenizer.ts';

export async function loadPrompts(
  name: string,
  options: Pick<LoadOptions, 'onProgress' | 'onNotice'>,
): Promise<Prompts> {
  const { folder, adapter } = await resolveCheckpoint(name, options.onProgress);
  const tokenizer = new ModelTokenizer(adapter ? [adapter, folder] : [folder]);
  const { template } = tokenizer;
  if (!template) throw new InputError(`${name} has no chat template. Use an instruction-tuned model.`);
  return new Prompts(
    name,
    readerOf(tokenizer, () => template),
    options.onNotice,
  );
}
