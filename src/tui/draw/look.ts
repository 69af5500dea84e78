/** From styled spans to what a given terminal can show. */
import { Chalk, type ChalkInstance, type ColorSupportLevel, supportsColor } from 'chalk';
import { createContext } from 'react';
import { type Span, type Tone, textWidth } from './line.ts';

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

/** The terminal's own palette, so that light and dark themes both work. */
const COLOURS = {
  dim: 'gray',
  accent: 'cyan',
  good: 'green',
  bad: 'red',
  warn: 'yellow',
  model: 'cyanBright',
  opponent: 'yellowBright',
  goal: 'greenBright',
  wall: 'gray',
  floor: 'gray',
} as const satisfies Record<Tone, keyof ChalkInstance>;

/** Each pair is a glyph and its stand-in, of the same width. */
const ASCII = new Map(
  '─- │| ╭+ ╮+ ╰+ ╯+ ├+ ┤+ ━= ╌- █# ▉# ▊# ▋# ▌# ▍| ▎| ▏| ▓# ▒+ ░: ▁_ ▂. ▃- ▄= ▅+ ▆* ▇# ·. …~ →> ←< ↑^ ↓v ▲^ ▼v ▸> ◂< ►> ‖| ✓+ ✗x ×x −- Δd »> ●* ○o ◆O ∅0 ␣_ ↻R √*'
    .split(' ')
    .map(([glyph, standIn]) => [glyph, standIn]),
);

/** From deep violet to hot magenta: lightness rises with probability, so it reads in grey too. */
function shadeColour(probability: number): [number, number, number] {
  const heat = Math.sqrt(probability);
  return [Math.round(40 + 185 * heat), Math.round(28 + 22 * heat), Math.round(70 + 50 * heat)];
}

const inks = ([0, 1, 2, 3] as const).map((level) => new Chalk({ level }));

function paintSpan({ text, tone, bold, inverse, shade }: Span, { colours, ascii }: Look): string {
  let ink = inks[colours];
  if (tone) ink = ink[COLOURS[tone]];
  if (shade !== undefined) ink = (tone && tone !== 'floor' ? ink : ink.whiteBright).bgRgb(...shadeColour(shade));
  if (bold) ink = ink.bold;
  if (inverse) ink = ink.inverse;
  const plain = (glyph: string): string => ASCII.get(glyph) ?? '?'.repeat(textWidth(glyph));
  return ink(ascii ? text.replace(/[^ -~]/gu, plain) : text);
}

export function paint(spans: Span[], look: Look): string {
  return spans.map((part) => paintSpan(part, look)).join('');
}
