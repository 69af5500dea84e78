/** Styled lines of known width. All text reaches the screen through `fit`, which makes it harmless. */
import stringWidth from 'string-width';
import { sum } from '../../core/lists.ts';
import { escapeCharacter, printable } from '../../core/text.ts';

export type Tone = 'dim' | 'accent' | 'good' | 'bad' | 'warn' | 'model' | 'opponent' | 'goal' | 'wall' | 'floor';

export interface Style {
  tone?: Tone;
  bold?: boolean;
  inverse?: boolean;
  /** A probability, shown as the background. */
  shade?: number;
}

export type Span = Style & { text: string };
export type Line = (Span | string)[];

export const span = (text: string, tone?: Tone, style: Style = {}): Span => ({ text, tone, ...style });
export const dim = (text: string): Span => span(text, 'dim');
export const bold = (text: string, tone?: Tone): Span => span(text, tone, { bold: true });
export const badge = (text: string, tone: Tone): Span => span(` ${text} `, tone, { bold: true, inverse: true });

const WIDE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u3029\uac00-\ud7a3\uff01-\uff60]/u;
/** Terminals disagree on the width of these, and those written right to left would reorder the row. */
const UNRULY = /[\p{M}\p{Emoji_Presentation}\p{Cn}\p{Co}\u0590-\u08ff\u1100-\u11ff\ufb1d-\ufdff\ufe70-\ufeff]/u;

const widthOf = (character: string): number => (character < '\x80' ? 1 : stringWidth(character));

function tame(character: string): string {
  const steady = !UNRULY.test(character) && (widthOf(character) === 1 || WIDE_SCRIPT.test(character));
  return steady ? character : escapeCharacter(character);
}

/** Text in which every character has a width that terminals agree on. */
export function safe(text: string): string {
  return printable(text).replace(/[^ -~·─-╿▀-▟]/gu, tame);
}

export function textWidth(text: string): number {
  return sum([...safe(text)].map(widthOf));
}

export function lineWidth(line: Line): number {
  return sum(line.map((part) => textWidth(typeof part === 'string' ? part : part.text)));
}

/** The longest start of a safe text that is at most `width` wide. */
function head(text: string, width: number): string {
  let [taken, used] = ['', 0];
  for (const character of text) {
    used += widthOf(character);
    if (used > width) break;
    taken += character;
  }
  return taken;
}

/** Exactly `width` wide: padded, or cut with an ellipsis. */
export function fit(line: Line, width: number): Span[] {
  const spans = line
    .map((part) => (typeof part === 'string' ? span(part) : part))
    .map((part) => ({ ...part, text: safe(part.text.slice(0, 2 * width + 2)) }));
  const cut = lineWidth(spans) > width && width > 0;
  let room = width - Number(cut);
  let full = false;
  const kept = spans.map((part) => {
    const text = full ? '' : head(part.text, room);
    full ||= text !== part.text;
    room -= textWidth(text);
    return { ...part, text };
  });
  return [...kept, ...(cut ? [dim('…')] : []), span(' '.repeat(Math.max(0, room)))];
}

/** `left`, then `right` against the far edge. The left part gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  return [...fit(left, Math.max(0, width - lineWidth(right))), ...right];
}

export function centred(line: Line, width: number): Line {
  return [' '.repeat(Math.max(0, Math.floor((width - lineWidth(line)) / 2))), ...line];
}

/** Cuts at the width, keeping every space: for text that must be shown exactly. */
export function wrapExactly(spans: Span[], width: number): Line[] {
  const lines: Line[] = [[]];
  let room = width;
  const breakLine = (): void => {
    lines.push([]);
    room = width;
  };
  for (const part of spans) {
    part.text.split('\n').forEach((piece, index) => {
      if (index > 0) breakLine();
      for (let rest = safe(piece); rest; ) {
        const text = head(rest, room);
        lines[lines.length - 1].push({ ...part, text });
        room -= textWidth(text);
        rest = rest.slice(text.length);
        if (rest) breakLine();
      }
    });
  }
  return lines;
}

/** Breaks between words. */
export function wrapWords(text: string, width: number, tone?: Tone): Line[] {
  const pieces =
    safe(text.replace(/\s+/g, ' ')).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{1,${width}}`, 'gu')) ?? [];
  return pieces.map((piece) => [span(piece, tone)]);
}

/** Exactly `width` wide, in eighths of a character. */
export function bar(share: number, width: number): string {
  const eighths = Math.round(Math.max(0, Math.min(1, share)) * Math.max(0, width) * 8);
  return ('█'.repeat(eighths >> 3) + (eighths & 7 ? ' ▏▎▍▌▋▊▉'[eighths & 7] : '')).padEnd(width);
}

export function sparkline(shares: number[]): string {
  return shares.map((share) => '▁▂▃▄▅▆▇█'[Math.min(7, Math.floor(share * 8))]).join('');
}
