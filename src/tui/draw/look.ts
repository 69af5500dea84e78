/** What a given terminal can show. */
import { type ColorSupportLevel, supportsColor } from 'chalk';
import { createContext } from 'react';
import stringWidth from 'string-width';

export interface Look {
  /** 0 is no colour, 1 sixteen colours, 2 and 3 enough for shades. */
  colours: ColorSupportLevel;
  ascii: boolean;
}

export const LookContext = createContext<Look>({ colours: 0, ascii: false });

/** chalk 5 does not read NO_COLOR. */
export function lookOfTerminal(ascii = false): Look {
  const { NO_COLOR, BACKFIRE_ASCII, TERM } = process.env;
  const supported = supportsColor ? supportsColor.level : 1;
  return { colours: NO_COLOR ? 0 : supported, ascii: ascii || Boolean(BACKFIRE_ASCII) || TERM === 'linux' };
}

/** From the terminal's own palette, so that light and dark themes both work. */
export const TONES = {
  dim: 'gray',
  accent: 'cyan',
  good: 'green',
  bad: 'red',
  warn: 'yellow',
  other: 'magenta',
  cool: 'blue',
} as const;
export type Tone = keyof typeof TONES;

/** Each pair is a glyph and its stand-in, of the same width. */
const ASCII = new Map(
  '─- │| ╭+ ╮+ ╰+ ╯+ ├+ ┤+ └+ ┬+ ┴+ ━= ╌- █# ▉# ▊# ▋# ▌# ▍| ▎| ▏| ▓# ▒+ ░: ·. …~ →> ←< ↑^ ↓v ▲^ ▼v ▸> ◂< ►> ‖| ✓+ ✗x ×x −- Δd ●* ○o ◆O ■# ∅0 ␣_ ↻R √*'
    .split(' ')
    .map(([glyph, standIn]) => [glyph, standIn]),
);

export function asAscii(frame: string): string {
  return frame.replace(/\P{ASCII}/gu, (glyph) => ASCII.get(glyph) ?? '?'.repeat(stringWidth(glyph)));
}
