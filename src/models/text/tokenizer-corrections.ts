/**
 * Where the JavaScript tokenizer splits text otherwise than the Rust one that Python uses. Each faulty step of a
 * tokenizer.json is restated with steps that the two agree on.
 */

interface PreTokenizer {
  type: string;
  pretokenizers?: PreTokenizer[];
  [setting: string]: unknown;
}

const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

function isolate(pattern: string): PreTokenizer {
  return { type: 'Split', pattern: { Regex: pattern }, behavior: 'Isolated', invert: false };
}

/** The library's `Digits` knows ASCII digits only. Rust's takes every numeric character, such as ½, ² and ٣. */
function digitsOfEveryScript(step: PreTokenizer): PreTokenizer {
  return isolate(step.individual_digits ? String.raw`\p{N}` : String.raw`\p{N}+`);
}

/** The library's `ByteLevel` uses JavaScript's `\s`, which lacks U+0085 and has U+FEFF. Its `Split` uses Unicode's. */
function wordsByUnicodeSpace(step: PreTokenizer): PreTokenizer {
  const leadingSpace = { type: 'Replace', pattern: { Regex: String.raw`\A[^ ]` }, content: ' $&' };
  const bytes = { ...step, use_regex: false, add_prefix_space: false };
  return {
    type: 'Sequence',
    pretokenizers: [...(step.add_prefix_space ? [leadingSpace] : []), isolate(GPT2_WORDS), bytes],
  };
}

function correctPreTokenizer(step: PreTokenizer): PreTokenizer {
  if (step.type === 'Sequence') return { ...step, pretokenizers: step.pretokenizers?.map(correctPreTokenizer) };
  if (step.type === 'Digits') return digitsOfEveryScript(step);
  if (step.type === 'ByteLevel' && step.use_regex !== false) return wordsByUnicodeSpace(step);
  return step;
}

export interface AddedToken {
  content: string;
  id?: number;
}

export interface TokenizerDescription {
  added_tokens: AddedToken[];
  pre_tokenizer: PreTokenizer | null;
  model: { type?: string; vocab: Record<string, number>; unk_token?: string | null; byte_fallback?: boolean };
}

/** The ranges of the 256 characters that a byte-level vocabulary writes bytes with. */
const BYTE_CHARACTERS = [
  [33, 126],
  [161, 172],
  [174, 323],
];

function isByteLevel(step: PreTokenizer): boolean {
  return step.type === 'ByteLevel' || (step.pretokenizers ?? []).some(isByteLevel);
}

/** Both drop a byte that has no token, as U+001D has none in SmolLM2. Rust does so before merging, the library after. */
function withoutUnknownBytes(step: PreTokenizer, { model }: TokenizerDescription): PreTokenizer {
  if (model.type !== 'BPE' || model.unk_token || model.byte_fallback || !isByteLevel(step)) return step;
  let unknown = '';
  for (const [first, last] of BYTE_CHARACTERS) {
    for (let code = first; code <= last; code++) {
      if (!(String.fromCharCode(code) in model.vocab)) unknown += `\\u${code.toString(16).padStart(4, '0')}`;
    }
  }
  if (!unknown) return step;
  const drop = { type: 'Replace', pattern: { Regex: `[${unknown}]` }, content: '' };
  return { type: 'Sequence', pretokenizers: [step, drop] };
}

export function correctTokenizer(description: TokenizerDescription): TokenizerDescription {
  const step = description.pre_tokenizer;
  return { ...description, pre_tokenizer: step && withoutUnknownBytes(correctPreTokenizer(step), description) };
}

/** The library knows only the added tokens of tokenizer.json. One with no id keeps its own, or takes the next. */
export function withAddedTokens(description: TokenizerDescription, wanted: AddedToken[]): TokenizerDescription {
  const { vocab } = description.model;
  const added = new Map(description.added_tokens.map((token) => [token.content, token]));
  for (const token of wanted) {
    if (added.has(token.content)) continue;
    const own = Object.hasOwn(vocab, token.content) ? vocab[token.content] : undefined;
    const next = Math.max(Object.keys(vocab).length, ...[...added.values()].map(({ id = 0 }) => id + 1));
    added.set(token.content, { ...token, id: token.id ?? own ?? next });
  }
  return { ...description, added_tokens: [...added.values()] };
}
