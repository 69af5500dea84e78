/** A board as a picture. A probability never lies under a piece or a wall: it stands beside it, or below it. */
import type { Board, Cell } from '../../core/board.ts';
import type { MoveOdds } from '../../core/events.ts';
import { attemptsOf, type Lane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { type Area, centredIn, type Ink, joined, type Stroke } from './cells.ts';
import type { Look } from './look.ts';
import { heatColour, type Surface, spriteOf, surfaceOf } from './surfaces.ts';
import { safe, textWidth } from './text.ts';

/** A position, with what is drawn over it. */
export interface MarkedBoard {
  board: Board;
  odds: MoveOdds[];
  lastMove?: Cell;
  /** Where the last reply aimed, if it failed. */
  failedAt?: Cell;
}

export function markedBoardOf(lane: Lane): MarkedBoard | undefined {
  const attempt = attemptsOf(lane).at(-1);
  const isLatest = lane.entries.findLast(({ type }) => type === 'move' || type === 'attempt') === attempt;
  const odds = lane.oddsFitBoard ? (lane.odds ?? []) : [];
  const failedAt = attempt?.failed && isLatest ? attempt.cell : undefined;
  return lane.board && { board: lane.board, odds, lastMove: lane.lastCell, failedAt };
}

/** A square's size on the screen, the largest first. */
const SCALES: Area[] = [
  { width: 10, height: 5 },
  { width: 8, height: 4 },
  { width: 6, height: 3 },
  { width: 5, height: 2 },
  { width: 4, height: 2 },
  { width: 3, height: 1 },
  { width: 2, height: 1 },
];

/** From these probabilities on, a square is shaded and has its number. A piece, or a small square, needs the higher. */
const FAINT = 0.02;
const PLAIN = 0.05;

const columnsOf = (board: Board): number => Math.max(0, ...board.cells.map((row) => row.length));
const marginsOf = (board: Board): Area => ({ width: board.rows ? 2 : 0, height: board.columns ? 1 : 0 });

function sizeAt(board: Board, scale: Area): Area {
  const margins = marginsOf(board);
  return {
    width: columnsOf(board) * scale.width + margins.width,
    height: board.cells.length * scale.height + margins.height,
  };
}

function scaleFor(board: Board, room: Area): Area {
  const fits = (scale: Area): boolean =>
    sizeAt(board, scale).width <= room.width && sizeAt(board, scale).height <= room.height;
  return SCALES.find(fits) ?? SCALES[SCALES.length - 1];
}

/** How much of the room the board takes. */
export function boardSize(board: Board, room: Area): Area {
  const { width, height } = sizeAt(board, scaleFor(board, room));
  return { width: Math.min(width, room.width), height: Math.min(height, room.height) };
}

/** Where colour tells the two sides apart, both have solid discs. */
export function glyphOf(board: Board, symbol: string, { ascii, colours }: Look): string {
  const own = ascii ? symbol : (board.pieces[symbol]?.glyph ?? symbol);
  if (own === '○' && colours > 0) return '●';
  return own.length === 1 && textWidth(own) === 1 ? safe(own) : '?';
}

interface Square {
  symbol: string;
  probability: number;
  hasFailed: boolean;
  isLastMove: boolean;
  isDark: boolean;
}

interface BoardStyle {
  board: Board;
  surface?: Surface;
  look: Look;
}

export function inkOf({ board, surface }: BoardStyle, symbol: string, isDark = false, isLastMove = false): Ink {
  if (!surface) return {};
  const tone = board.pieces[symbol]?.tone ?? 'opponent';
  const floor = isLastMove ? surface.lastMove : surface.squares[Number(isDark)];
  return { color: surface.pieces[tone], backgroundColor: tone === 'wall' ? surface.wall : floor };
}

/** The rows of a square's piece, with no probability. */
function pieceRows({ board, surface, look }: BoardStyle, square: Square, { width, height }: Area): string[] {
  const tone = board.pieces[square.symbol]?.tone;
  const glyph = glyphOf(board, square.symbol, look);
  const isPictured = surface !== undefined && !look.ascii;
  if (tone === 'wall') {
    const courses = isPictured ? ['─┬─┴', '─┴─┬'] : [glyph];
    return range(height).map((row) => ''.padEnd(width, courses[row % courses.length]));
  }
  const shape = tone === 'floor' && surface?.holes && isPictured ? '●' : glyph;
  const sprite = isPictured ? spriteOf(shape, height) : undefined;
  if (sprite) return sprite.map((row) => centredIn(row, width));
  const middle = square.isLastMove && !surface && width > 2 ? `[${shape}]` : shape;
  return range(height).map((row) => centredIn(row === Math.floor((height - 1) / 2) ? middle : '', width));
}

function textureOf(probability: number): string {
  if (probability < 0.1) return '░';
  return probability < 0.4 ? '▒' : '▓';
}

const isEmptyIn = ({ pieces }: Board, { symbol }: Square): boolean => pieces[symbol]?.tone === 'floor';
const isHotIn = (board: Board, square: Square): boolean =>
  square.probability >= (isEmptyIn(board, square) ? FAINT : PLAIN);
const crossOf = ({ hasFailed }: Square): string => (hasFailed ? '✗' : '');

/** A number stands whole or not at all. */
function labelOf(board: Board, square: Square, { width, height }: Area): string {
  const { probability } = square;
  const hasNumber = height > 1 ? isHotIn(board, square) : width > 2 && probability >= PLAIN && isEmptyIn(board, square);
  const whole = `${crossOf(square)}${Math.min(99, Math.round(100 * probability))}%`;
  return hasNumber && whole.length <= width ? whole : crossOf(square);
}

/** Where two labels of a row would run together, the failed move's stays, or else the likelier one's. */
function labelsOf(board: Board, squares: Square[], scale: Area): string[] {
  const labels = squares.map(() => '');
  const rankOf = ({ hasFailed, probability }: Square): number => Number(hasFailed) + probability;
  const touch = (left = '', right = ''): boolean =>
    !centredIn(left, scale.width).endsWith(' ') && !centredIn(right, scale.width).startsWith(' ');
  for (const [index, square] of [...squares.entries()].sort(([, a], [, b]) => rankOf(b) - rankOf(a))) {
    const label = labelOf(board, square, scale);
    if (!touch(labels[index - 1], label) && !touch(label, labels[index + 1])) labels[index] = label;
  }
  return labels;
}

function drawSquare(style: BoardStyle, square: Square, label: string, scale: Area): Stroke[][] {
  const { board, surface, look } = style;
  const { symbol, probability, hasFailed } = square;
  const { width, height } = scale;
  const ink = inkOf(style, symbol, square.isDark, square.isLastMove);
  const piece = (rows: number): Stroke[][] =>
    pieceRows(style, square, { width, height: rows }).map((text) => [{ text, ...ink }]);
  const isHot = isHotIn(board, square);
  if (!isHot && !hasFailed) return piece(height);

  const heat: Ink = surface ? { color: 'whiteBright', backgroundColor: heatColour(probability, look), bold: true } : {};
  const fill = surface || !isHot ? ' ' : textureOf(probability);
  const hot = (text: string): Stroke[] => [{ text: centredIn(text, width, fill), ...heat }];
  if (isEmptyIn(board, square))
    return range(height).map((row) => hot(row === Math.floor((height - 1) / 2) ? label : ''));
  if (height > 1) return [...piece(height - 1), hot(label)];
  const [[{ text }]] = piece(1);
  const middle = { text: text[width - 2], ...ink };
  return [[{ text: fill.repeat(width - 2), ...heat }, middle, { text: label || fill, ...heat }]];
}

/** The part of a long side that is shown, round the square where play is. */
function visible(length: number, room: number, focus: number): number[] {
  const count = Math.max(0, Math.min(length, Math.floor(room)));
  const first = Math.max(0, Math.min(length - count, focus - Math.floor(count / 2)));
  return range(count).map((offset) => first + offset);
}

export function drawBoard({ board, odds, lastMove, failedAt }: MarkedBoard, room: Area, look: Look): Stroke[][] {
  const scale = scaleFor(board, room);
  const margins = marginsOf(board);
  const style = { board, surface: surfaceOf(board, look), look };
  const logprobs = new Map(odds.map(({ cell, logprob }) => [`${cell}`, logprob]));
  const [focusRow, focusColumn] = lastMove ?? odds[0]?.cell ?? [0, 0];
  const rows = visible(board.cells.length, (room.height - margins.height) / scale.height, focusRow);
  const columns = visible(columnsOf(board), (room.width - margins.width) / scale.width, focusColumn);
  const label = (text = '', width = margins.width): Stroke => {
    const shown = safe(text)
      .replace(/[^ -~]/gu, '?')
      .slice(0, width);
    return { text: centredIn(shown, width), color: 'gray' };
  };
  const picture: Stroke[][] = [];
  if (board.columns) picture.push([label(), ...columns.map((column) => label(board.columns?.[column], scale.width))]);
  for (const row of rows) {
    const squares = columns.map((column): Square => {
      const place = `${row},${column}`;
      return {
        symbol: board.cells[row][column] ?? ' ',
        probability: Math.exp(logprobs.get(place) ?? Number.NEGATIVE_INFINITY),
        hasFailed: `${failedAt}` === place,
        isLastMove: `${lastMove}` === place,
        isDark: (row + column) % 2 === 1,
      };
    });
    const labels = labelsOf(board, squares, scale);
    const drawn = squares.map((square, index) => drawSquare(style, square, labels[index], scale));
    for (const line of range(scale.height)) {
      const name = line === Math.floor((scale.height - 1) / 2) ? board.rows?.[row] : '';
      picture.push([label(name), ...drawn.flatMap((square) => square[line])]);
    }
  }
  return picture.map(joined);
}
