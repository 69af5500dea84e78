import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Prompts } from '../../src/models/text/prompts.ts';
import { ModelTokenizer } from '../../src/models/text/tokenizer.ts';
import { altered } from './files.ts';

/** A tiny checkpoint with this chat template. */
export function withTemplate(source) {
  const folder = altered('llama');
  writeFileSync(join(folder, 'chat_template.jinja'), source);
  return folder;
}

/** What a checkpoint makes of prompts, with no engine. */
export function promptsOf(folder) {
  const tokenizer = new ModelTokenizer([folder]);
  const prompts = new Prompts('it', {
    opening: tokenizer.opening,
    applyTemplate: (chat, think) => ({ text: tokenizer.template.apply(chat, think) }),
    encode: (text) => tokenizer.encode(text),
    continuation: (text) => tokenizer.continuation(text),
    isEnd: (id) => tokenizer.isEnd(id),
    decode: (ids) => tokenizer.decode(ids),
  });
  return {
    spellingIn: (prompt) => prompts.spellingIn(prompt),
    async render(prompt) {
      const { text, notices } = await prompts.render(prompt);
      return { text, notices };
    },
    /** The texts that a request's ids spell. */
    async spell(request) {
      const { context, continuation } = await prompts.tokenize(request);
      return [tokenizer.decode(context), tokenizer.decode(continuation)];
    },
  };
}
