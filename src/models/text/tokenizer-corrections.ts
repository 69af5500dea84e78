/**
 * Where the JavaScript tokenizer splits text otherwise than the Rust one that Python uses. Each faulty step of a
 * tokenizer.json is restated with steps that the two agree on.
 */

export interface PreTokenizer {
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

export function correctPreTokenizer(step: PreTokenizer): PreTokenizer {
  if (step.type === 'Sequence') return { ...step, pretokenizers: step.pretokenizers?.map(correctPreTokenizer) };
  if (step.type === 'Digits') return digitsOfEveryScript(step);
  if (step.type === 'ByteLevel' && step.use_regex !== false) return wordsByUnicodeSpace(step);
  return step;
}
