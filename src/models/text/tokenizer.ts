/** Text to token ids and back, as a checkpoint's files say. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PreTrainedTokenizer } from '@huggingface/transformers';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.ts';
import { readJson, readText } from '../../core/files.ts';
import { ANCHOR } from './joins.ts';
import { ChatTemplate } from './template.ts';
import { type AddedToken, correctTokenizer, withAddedTokens } from './tokenizer-corrections.ts';

/** The library takes a token as text. Older savers wrote an object. */
const tokenName = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();
const SPECIAL_TOKENS = ['bos', 'eos', 'unk', 'sep', 'pad', 'cls', 'mask'].map((name) => `${name}_token`);
const addedTokenSchema = z.looseObject({ content: z.string() });
const settingsSchema = z.looseObject({
  ...Object.fromEntries(SPECIAL_TOKENS.map((name) => [name, tokenName])),
  added_tokens_decoder: z.record(z.string(), addedTokenSchema).nullish(),
  split_special_tokens: z.literal(false, 'this setting is not supported').nullish(),
});
type Settings = z.infer<typeof settingsSchema>;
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
    const read = <T>(path: string | undefined, schema: z.ZodType<T>): T | undefined =>
      path && existsSync(path) ? readJson(path, 'config', schema) : undefined;
    const settings: Settings = {};
    // The library's own `from_pretrained` reads neither special_tokens_map.json nor chat_template.jinja.
    for (const folder of folders.toReversed()) {
      for (const file of ['special_tokens_map.json', 'tokenizer_config.json'])
        Object.assign(settings, read(join(folder, file), settingsSchema));
      const jinja = join(folder, 'chat_template.jinja');
      if (existsSync(jinja)) settings.chat_template = readText(jinja, 'config');
    }
    const added = addedTokensOf(settings, read(find('added_tokens.json'), z.record(z.string(), z.int())));
    this.core = openTokenizer(find('tokenizer.json') as string, settings, added);
    const named = SPECIAL_TOKENS.filter((name) => settings[name]).map((name) => [name, settings[name]]);
    if (this.core.chat_template) this.template = new ChatTemplate(this.core, Object.fromEntries(named));

    const declared = ['generation_config.json', 'config.json'].flatMap(
      (file) => read(find(file), endsSchema)?.eos_token_id ?? [],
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

/** Those that the settings name. transformers adds any of them that tokenizer.json lacks. */
function addedTokensOf(settings: Settings, idsByText: Record<string, number> = {}): AddedToken[] {
  const lists = [settings.additional_special_tokens, settings.extra_special_tokens].filter(Array.isArray);
  const named = [...SPECIAL_TOKENS.map((name) => settings[name]), ...lists.flat()];
  return [
    ...Object.entries(settings.added_tokens_decoder ?? {}).map(([id, token]) => ({ ...token, id: Number(id) })),
    ...Object.entries(idsByText).map(([content, id]) => ({ content, id, normalized: !named.includes(content) })),
    ...named.filter((content) => content && typeof content === 'string').map((content) => ({ content, special: true })),
  ];
}

function openTokenizer(path: string, settings: Settings, added: AddedToken[]): PreTrainedTokenizer {
  const text = readText(path, 'tokenizer');
  try {
    return new PreTrainedTokenizer(correctTokenizer(withAddedTokens(JSON.parse(text), added)), settings);
  } catch (error) {
    throw new InputError(`${path}: not a tokenizer that can be read (${messageOf(error)}).`);
  }
}
