/** Text to token ids and back, as a checkpoint's files say. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { at, InputError, messageOf } from '../core/errors.ts';
import { readJson, readText } from '../core/files.ts';
import type { Prompt } from '../core/message.ts';
import { type ChatTemplate, chatTemplate } from './template.ts';

const tokenName = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();
const settingsSchema = z.looseObject({
  bos_token: tokenName,
  eos_token: tokenName,
  pad_token: tokenName,
  unk_token: tokenName,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});
const endsSchema = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

/** Some tokenizers put a space before any text. After a line end they do not, so text that goes on is read after one. */
const ANCHOR = '\n';

/** The library's declarations do not resolve under Node's module rules, so what is used of it is stated here. */
interface Core {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
  decode(ids: number[], options: { clean_up_tokenization_spaces: boolean }): string;
  token_to_id(token: string): number | undefined;
  id_to_token(id: number): string | undefined;
}

export class ModelTokenizer {
  /** The tokens that end a turn. */
  readonly ends: Set<number>;
  private readonly core: Core;
  private readonly template?: ChatTemplate;
  /** What the tokenizer itself puts before a text: its BOS token, or nothing. */
  private readonly opening: number[];
  private readonly anchor: number[];
  private readonly addsSpace: boolean;

  /** Each file is taken from the first folder that has it: an adapter's, then its base's. */
  constructor(
    private readonly name: string,
    folders: string[],
  ) {
    const find = (file: string): string | undefined => folders.map((folder) => join(folder, file)).find(existsSync);
    const read = <T>(file: string, schema: z.ZodType<T>): T | undefined => {
      const path = find(file);
      return path ? readJson(path, 'config', schema) : undefined;
    };
    const settings = {
      ...read('special_tokens_map.json', settingsSchema),
      ...read('tokenizer_config.json', settingsSchema),
    };
    this.core = openCore(find('tokenizer.json') as string, settings);

    const jinja = find('chat_template.jinja');
    const listed = settings.chat_template;
    const source = jinja
      ? readText(jinja, 'config')
      : Array.isArray(listed)
        ? listed.find((entry) => entry.name === 'default')?.template
        : listed;
    const specials = Object.entries(settings).filter(
      ([key, value]) => key.endsWith('_token') && typeof value === 'string',
    );
    this.template = source ? chatTemplate(source, Object.fromEntries(specials) as Record<string, string>) : undefined;

    const declared = ['generation_config.json', 'config.json'].flatMap(
      (file) => read(file, endsSchema)?.eos_token_id ?? [],
    );
    const named = settings.eos_token ? this.core.token_to_id(settings.eos_token) : undefined;
    this.ends = new Set(named === undefined ? declared : [...declared, named]);

    const letter = this.encode('a');
    const dressed = this.core.encode('a', { add_special_tokens: true }).ids;
    this.opening = dressed.slice(0, dressed.indexOf(letter[0]));
    this.anchor = this.encode(ANCHOR);
    this.addsSpace = this.decode(letter) !== 'a';
  }

  text(prompt: Prompt): string {
    if ('prompt' in prompt) return prompt.prompt;
    if (!this.template) {
      throw new InputError(
        `${this.name} has no chat template. Use --format completion, or an instruction-tuned model.`,
      );
    }
    return this.template(prompt.messages) + (prompt.prefill ?? '');
  }

  /** Spaces at the prompt's end are handed back, because they belong to the first token that follows. */
  context(prompt: Prompt): { ids: number[]; spaces: string } {
    const text = this.text(prompt);
    let end = text.length;
    while (text[end - 1] === ' ') end--;
    const own = this.encode(text.slice(0, end));
    // A template writes its own BOS token. Plain text gets the tokenizer's, unless it has one.
    const ids = 'prompt' in prompt && own[0] !== this.opening[0] ? [...this.opening, ...own] : own;
    if (ids.length === 0)
      throw new InputError(`The prompt is empty, and ${this.name} has no BOS token to condition on.`);
    return { ids, spaces: text.slice(end) };
  }

  /** Tokenized apart from the context, so that no token straddles the join. */
  continuation(text: string): number[] {
    return this.addsSpace ? this.encode(ANCHOR + text).slice(this.anchor.length) : this.encode(text);
  }

  /** The text that these ids add to a context, with no space tidied or dropped. */
  decode(ids: number[]): string {
    const options = { clean_up_tokenization_spaces: false };
    return this.core.decode([...this.anchor, ...ids], options).replace(/^ ?\n/, '');
  }

  /** A model's vocabulary is often padded past its tokenizer's. */
  has(id: number): boolean {
    return this.core.id_to_token(id) !== undefined;
  }

  private encode(text: string): number[] {
    return text ? this.core.encode(text, { add_special_tokens: false }).ids : [];
  }
}

function openCore(path: string, settings: object): Core {
  const text = readText(path, 'tokenizer');
  return at(path, () => {
    try {
      return new Tokenizer(JSON.parse(text), settings);
    } catch (error) {
      throw new InputError(`not a tokenizer that can be read (${messageOf(error)}).`);
    }
  });
}
