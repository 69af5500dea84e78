/** A checkpoint's template and tokenizer with no engine, for work that needs its prompts and none of its scores. */
import { InputError } from '../core/errors.ts';
import { resolveCheckpoint } from '../engine/checkpoint/resolve.ts';
import type { LoadOptions } from './load.ts';
import { Prompts, type TextReader } from './text/prompts.ts';
import { ModelTokenizer } from './text/tokenizer.ts';

export async function loadPrompts(
  name: string,
  options: Pick<LoadOptions, 'onProgress' | 'onNotice'>,
): Promise<Prompts> {
  const { folder, adapter } = await resolveCheckpoint(name, options.onProgress);
  const tokenizer = new ModelTokenizer(adapter ? [adapter, folder] : [folder]);
  const { template } = tokenizer;
  if (!template) throw new InputError(`${name} has no chat template. Use an instruction-tuned model.`);
  const reader: TextReader = {
    opening: tokenizer.opening,
    applyTemplate: (chat, think) => ({ text: template.apply(chat, think) }),
    encode: (text) => tokenizer.encode(text),
    continuation: (text) => tokenizer.continuation(text),
    isEnd: (id) => tokenizer.isEnd(id),
    decode: (ids) => tokenizer.decode(ids),
  };
  return new Prompts(name, reader, options.onNotice);
}
