/** What boards and pieces look like. A board brings its own background, so it is the same in a light or a dark theme. */
import type { Board } from '../../core/board.ts';
import type { Look } from './look.ts';

type PieceTone = Board['pieces'][string]['tone'];

export interface Surface {
  /** Neighbouring squares take turns. */
  squares: [string, string];
  lastMove: string;
  pieces: Record<PieceTone, string>;
  /** Behind a wall's bricks. */
  wall?: string;
  /** An empty square is a hole, as large as a piece. */
  holes?: boolean;
}

type Surfaces = Record<'felt' | 'rack' | 'warehouse', Surface>;

const IN_MANY_COLOURS: Surfaces = {
  felt: {
    squares: ['#2e8b57', '#27794b'],
    lastMove: '#63b583',
    pieces: { model: '#101010', opponent: '#ffffff', goal: '#ffe36e', wall: '#101010', floor: '#17502f' },
  },
  rack: {
    squares: ['#2559c4', '#2559c4'],
    lastMove: '#5f8df0',
    holes: true,
    pieces: { model: '#ff5a4d', opponent: '#ffd633', goal: '#ffffff', wall: '#101010', floor: '#122a63' },
  },
  warehouse: {
    squares: ['#30333d', '#383c47'],
    lastMove: '#383c47',
    wall: '#96503a',
    pieces: { model: '#5fd7ff', opponent: '#f0b860', goal: '#7ee787', wall: '#4d2419', floor: '#565b6b' },
  },
};

const IN_SIXTEEN: Surfaces = {
  felt: {
    squares: ['green', 'green'],
    lastMove: 'cyan',
    pieces: { model: 'black', opponent: 'whiteBright', goal: 'yellowBright', wall: 'black', floor: 'black' },
  },
  rack: {
    squares: ['blue', 'blue'],
    lastMove: 'cyan',
    holes: true,
    pieces: { model: 'redBright', opponent: 'yellowBright', goal: 'whiteBright', wall: 'black', floor: 'black' },
  },
  warehouse: {
    squares: ['black', 'black'],
    lastMove: 'black',
    wall: 'red',
    pieces: { model: 'cyanBright', opponent: 'yellowBright', goal: 'greenBright', wall: 'black', floor: 'gray' },
  },
};

/** A board with walls is a warehouse, and one whose moves are columns a rack. Without colour there is no surface. */
export function surfaceOf(board: Board, { colours }: Look): Surface | undefined {
  if (colours === 0) return undefined;
  const surfaces = colours === 1 ? IN_SIXTEEN : IN_MANY_COLOURS;
  if (Object.values(board.pieces).some(({ tone }) => tone === 'wall')) return surfaces.warehouse;
  return board.columns && !board.rows ? surfaces.rack : surfaces.felt;
}

const hexOf = (channels: number[]): string =>
  `#${channels.map((value) => Math.round(value).toString(16).padStart(2, '0')).join('')}`;

/** From violet to hot pink, which no piece and no surface has. */
export function heatColour(probability: number, { colours }: Look): string {
  if (colours === 1) return probability < 0.25 ? 'magenta' : 'magentaBright';
  const heat = Math.sqrt(probability);
  return hexOf([70 + 170 * heat, 45 - 15 * heat, 115 + 15 * heat]);
}

/** From slate to blue. */
export function coldColour(strength: number, { colours }: Look): string {
  return colours === 1 ? 'blue' : hexOf([40 - 20 * strength, 75 + 35 * strength, 115 + 115 * strength]);
}

/** By their height in rows. */
type Sprites = Record<number, string[] | undefined>;

const DISC: Sprites = {
  2: ['▗▄▖', '▜█▛'],
  3: [' ▗▄▄▖ ', '▐████▌', '▝▜██▛▘'],
  4: [' ▄▄▄▄ ', '██████', '██████', ' ▀▀▀▀ '],
  5: ['  ▄▄▄▄  ', '▄██████▄', '████████', '▀██████▀', '  ▀▀▀▀  '],
};

const CRATE: Sprites = {
  2: ['▛▀▜', '▙▄▟'],
  3: ['▛▀▀▀▀▜', '▌ ╳╳ ▐', '▙▄▄▄▄▟'],
  4: ['▛▀▀▀▀▀▀▜', '▌ ╲  ╱ ▐', '▌ ╱  ╲ ▐', '▙▄▄▄▄▄▄▟'],
  5: ['▛▀▀▀▀▀▀▀▀▜', '▌  ╲  ╱  ▐', '▌   ╳╳   ▐', '▌  ╱  ╲  ▐', '▙▄▄▄▄▄▄▄▄▟'],
};

const PERSON: Sprites = {
  2: ['▗█▖', '▞▀▚'],
  3: ['  ██  ', '▝▀██▀▘', ' ▗▛▜▖ '],
  4: ['  ▟▙  ', '▄▄██▄▄', '  ██  ', ' ▟▘▝▙ '],
  5: ['  ▗██▖  ', '  ▝██▘  ', '▀▀████▀▀', '  ████  ', ' ▟▛  ▜▙ '],
};

const RING: Sprites = {
  2: ['╭─╮', '╰─╯'],
  3: ['╭──╮', '│  │', '╰──╯'],
  4: ['╭────╮', '│    │', '│    │', '╰────╯'],
  5: ['        ', ' ╭────╮ ', ' │    │ ', ' ╰────╯ ', '        '],
};

const SPRITES: Record<string, Sprites | undefined> = {
  '●': DISC,
  '○': DISC,
  '■': CRATE,
  '▣': CRATE,
  '@': PERSON,
  '◎': RING,
};

/** A piece of so many rows, if there is a picture of it. */
export function spriteOf(glyph: string, rows: number): string[] | undefined {
  return Object.hasOwn(SPRITES, glyph) ? SPRITES[glyph]?.[rows] : undefined;
}
