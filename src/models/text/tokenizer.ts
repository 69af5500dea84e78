/** Text to token ids and back, as a checkpoint's files say. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PreTrainedTokenizer } from '@huggingface/transformers';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.ts';
import { readJson, readText } from '../../core/files.ts';
import { ANCHOR } from './joins.ts';
import { ChatTemplate } from './template.ts';
import { correctTokenizer } from './tokenizer-corrections.ts';

/** The library takes a token as text. Older savers wrote an object. */
const tokenName = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();
const SPECIAL_TOKENS = ['bos', 'eos', 'unk', 'sep', 'pad', 'cls', 'mask'].map((name) => `${name}_token`);
const settingsSchema = z.looseObject(Object.fromEntries(SPECIAL_TOKENS.map((name) => [name, tokenName])));
const endsSchema = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

/** A text longer than this many characters is measured in pieces before it is tokenized whole. */
const PIECE = 50_000;

export class ModelTokenizer {
  /** The tokens that end a turn. */
  private readonly ends: Set<number>;
  private readonly core: PreTrainedTokenizer;
  /** A base model has none. */
  readonly template?: ChatTemplate;
  /** What the tokenizer itself puts before a text: its BOS token, or nothing. */
  readonly opening: number[];
  private readonly anchor: number[];
  private readonly addsSpace: boolean;

  /** Each file is taken from the first folder that has it: an adapter's, then its base's. */
  constructor(folders: string[]) {
    const find = (file: string): string | undefined => folders.map((folder) => join(folder, file)).find(existsSync);
    const read = <T>(file: string, schema: z.ZodType<T>): T | undefined => {
      const path = find(file);
      return path ? readJson(path, 'config', schema) : undefined;
    };
    // The library's own `from_pretrained` reads neither special_tokens_map.json nor chat_template.jinja.
    const jinja = find('chat_template.jinja');
    const settings: Record<string, unknown> = {
      ...read('special_tokens_map.json', settingsSchema),
      ...read('tokenizer_config.json', settingsSchema),
      ...(jinja && { chat_template: readText(jinja, 'config') }),
    };
    this.core = openTokenizer(find('tokenizer.json') as string, settings);
    const named = SPECIAL_TOKENS.filter((name) => settings[name]).map((name) => [name, settings[name]]);
    if (this.core.chat_template) this.template = new ChatTemplate(this.core, Object.fromEntries(named));

    const declared = ['generation_config.json', 'config.json'].flatMap(
      (file) => read(file, endsSchema)?.eos_token_id ?? [],
    );
    this.ends = new Set([...declared, this.core.eos_token_id].filter((id) => id !== undefined));

    const letter = this.encode('a');
    const dressed = this.core.encode('a');
    this.opening = dressed.slice(0, dressed.indexOf(letter[0]));
    this.anchor = this.encode(ANCHOR);
    this.addsSpace = this.decode(letter) !== 'a';
  }

  /** Tokenized apart from the context, so that no token straddles the join. */
  continuation(text: string): number[] {
    return this.addsSpace ? this.encode(ANCHOR + text).slice(this.anchor.length) : this.encode(text);
  }

  /** Stops counting early, so that megabytes of text are refused in little time and memory. */
  isFarLongerThan(tokens: number, text: string): boolean {
    let counted = 0;
    for (let end = PIECE; end < text.length; end += PIECE) {
      counted += this.encode(text.slice(end - PIECE, end)).length;
      if (counted > 2 * tokens) return true;
    }
    return false;
  }

  /** The text that these ids add to a context, with no space tidied or dropped. */
  decode(ids: number[]): string {
    return this.core.decode([...this.anchor, ...ids], { clean_up_tokenization_spaces: false }).replace(/^ ?\n/, '');
  }

  isEnd(id: number): boolean {
    return this.ends.has(id);
  }

  /** A model's vocabulary is often padded past its tokenizer's. */
  has(id: number): boolean {
    return this.core._tokenizer.id_to_token(id) !== undefined;
  }

  encode(text: string): number[] {
    return text ? this.core.encode(text, { add_special_tokens: false }) : [];
  }
}

function openTokenizer(path: string, settings: object): PreTrainedTokenizer {
  const text = readText(path, 'tokenizer');
  try {
    return new PreTrainedTokenizer(correctTokenizer(JSON.parse(text)), settings);
  } catch (error) {
    throw new InputError(`${path}: not a tokenizer that can be read (${messageOf(error)}).`);
  }
}
