import type { TextReader } from './prompts.ts';
import type { ChatTemplate } from './template.ts';
import type { ModelTokenizer } from './tokenizer.ts';

/** A checkpoint's own reading of text. `template` may throw where there is none, and `checked` where a text is too long. */
export function readerOf(
  tokenizer: ModelTokenizer,
  template: () => ChatTemplate,
  checked: (text: string) => string = (text) => text,
): TextReader {
  return {
    opening: tokenizer.opening,
    applyTemplate: (chat, think) => ({ text: template().apply(chat, think) }),
    encode: (text) => tokenizer.encode(checked(text)),
    continuation: (text) => tokenizer.continuation(checked(text)),
    isEnd: (id) => tokenizer.isEnd(id),
    decode: (ids) => tokenizer.decode(ids),
  };
}
