/** Text from a model or a file, made harmless and of a known width. */
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { escapeCharacter, printable } from '../../core/text.ts';

const WIDE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u3029\uac00-\ud7a3\uff01-\uff60]/u;
/** Terminals disagree on the width of these, and those written right to left would reorder the row. */
const UNRULY = /[\p{M}\p{Emoji_Presentation}\p{Cn}\p{Co}\u0590-\u08ff\u1100-\u11ff\ufb1d-\ufdff\ufe70-\ufeff]/u;

function tame(character: string): string {
  const steady = !UNRULY.test(character) && (stringWidth(character) === 1 || WIDE_SCRIPT.test(character));
  return steady ? character : escapeCharacter(character);
}

/** Text in which every character has a width that terminals agree on. */
export function safe(text: string): string {
  return printable(text).replace(/[^ -~·─-╿▀-▟]/gu, tame);
}

export function textWidth(text: string): number {
  return stringWidth(safe(text));
}

/** The lines that Ink will break a paragraph into. */
export function wrappedLines(text: string, width: number): string[] {
  return wrapAnsi(safe(text), Math.max(1, width), { trim: false, hard: true }).split('\n');
}

/** As many whole sentences, from the first on, as fit an area. */
export function sentencesThatFit(sentences: string[], width: number, height: number): string {
  for (let count = sentences.length; count > 0; count--) {
    const text = sentences.slice(0, count).join(' ');
    if (wrappedLines(text, width).length <= height) return text;
  }
  return '';
}

/** The first of these ways to say something that fits the width. The last is taken in any case. */
export function firstThatFits(ways: string[], width: number): string {
  return ways.find((text) => textWidth(text) <= width) ?? ways[ways.length - 1];
}

/** The first items whose sizes together fit the room. */
export function asManyAsFit<T>(items: T[], sizeOf: (item: T) => number, room: number): T[] {
  let used = 0;
  for (const [index, item] of items.entries()) {
    used += sizeOf(item);
    if (used > room) return items.slice(0, index);
  }
  return items;
}

/** Exactly `width` wide, in eighths of a character. */
export function bar(share: number, width: number): string {
  const eighths = Math.round(Math.max(0, Math.min(1, share)) * Math.max(0, width) * 8);
  const part = eighths % 8;
  return ('█'.repeat((eighths - part) / 8) + (part > 0 ? ' ▏▎▍▌▋▊▉'[part] : '')).padEnd(width);
}
