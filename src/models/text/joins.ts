/** Where a context meets what follows it, for any tokenizer. */

/** Some tokenizers put a space before any text. After a line end they do not, so text that goes on is read after one. */
export const ANCHOR = '\n';

/** Spaces at a context's end belong to the first token that follows. */
export function splitTrailingSpaces(text: string): { body: string; spaces: string } {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return { body: text.slice(0, end), spaces: text.slice(end) };
}

/** `opening` is what the tokenizer itself puts before a text: its BOS token, or nothing. */
export function withOpening(opening: number[], ids: number[]): number[] {
  return ids[0] === opening[0] ? ids : [...opening, ...ids];
}
