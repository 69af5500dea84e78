import { type ReactElement, useContext } from 'react';
import type { Board } from '../../core/board.ts';
import type { MoveOdds } from '../../core/events.ts';
import { attemptsOf, type Lane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { percentOf } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { centred, dim, type Line, type Span, span, textWidth } from '../draw/line.ts';
import { type Look, LookContext } from '../draw/look.ts';
import { inside, Panel } from '../draw/panel.tsx';

/** A square's size on the screen, the largest first. */
const SCALES: Area[] = [
  { width: 7, height: 3 },
  { width: 5, height: 2 },
  { width: 3, height: 1 },
  { width: 2, height: 1 },
];
const FAINTEST = 0.005;

const columnsOf = (board: Board): number => Math.max(0, ...board.cells.map((row) => row.length));

function sizeAt(board: Board, scale: Area): Area {
  return {
    width: columnsOf(board) * scale.width + (board.rows ? 2 : 0),
    height: board.cells.length * scale.height + (board.columns ? 1 : 0),
  };
}

function scaleFor(board: Board, room: Area): Area {
  const fits = (scale: Area): boolean =>
    sizeAt(board, scale).width <= room.width && sizeAt(board, scale).height <= room.height;
  return SCALES.find(fits) ?? SCALES[SCALES.length - 1];
}

/** The width of the panel that shows a board as large as `most` allows. */
export function boardPanelWidth(board: Board | undefined, most: Area): number {
  const { width, height } = inside(most);
  return Math.min(
    most.width,
    Math.max(24, board ? sizeAt(board, scaleFor(board, { width, height: height - 1 })).width + 4 : 0),
  );
}

function glyphOf(board: Board, symbol: string, { ascii }: Look): string {
  const glyph = board.pieces[symbol]?.glyph ?? symbol;
  return [ascii ? symbol : glyph, '?'].find((text) => textWidth(text) === 1) as string;
}

interface Square {
  symbol: string;
  odds?: MoveOdds;
  /** The last failed reply aimed here. */
  struck: boolean;
  /** The last move was played here. */
  last: boolean;
}

/** One row of one square. Without shades of colour, the probability is a texture beside the piece. */
function drawSquare(
  board: Board,
  { symbol, odds, struck, last }: Square,
  scale: Area,
  row: number,
  look: Look,
): Span[] {
  const tone = board.pieces[symbol]?.tone;
  const probability = odds ? Math.exp(odds.logprob) : 0;
  const shade = probability >= FAINTEST && look.colours >= 2 ? probability : undefined;
  const texture = probability < FAINTEST || shade ? undefined : probability < 0.1 ? '░' : probability < 0.4 ? '▒' : '▓';
  const solid = tone === 'wall' && !look.ascii && look.colours > 0;
  const fill = texture ?? (solid && !shade ? '█' : tone === 'wall' && !shade ? glyphOf(board, symbol, look) : ' ');
  const pad = (count: number): Span => span(fill.repeat(Math.max(0, count)), texture ? 'accent' : tone, { shade });
  const round = (middle: Span[], width: number): Span[] => {
    const left = Math.floor((scale.width - width) / 2);
    return [pad(left), ...middle, pad(scale.width - width - left)];
  };
  if (row === Math.floor((scale.height - 1) / 2)) {
    const glyph = solid && !shade && !texture ? '█' : glyphOf(board, symbol, look);
    const piece = span(glyph, tone, { shade, bold: tone !== 'floor' && tone !== 'wall' });
    if (struck) {
      const [left] = round([piece], 1);
      return [
        left,
        piece,
        span('✗', shade ? undefined : 'bad', { shade, bold: true }),
        pad(scale.width - left.text.length - 2),
      ];
    }
    return last && scale.width > 2
      ? round([span('[', 'dim', { shade }), piece, span(']', 'dim', { shade })], 3)
      : round([piece], 1);
  }
  const percent = odds && probability >= FAINTEST && row === scale.height - 1 ? percentOf(odds.logprob) : '';
  return round([span(percent, undefined, { shade })], percent.length);
}

/** The part of a long side that is shown, round the square where play is. */
function visible(length: number, room: number, focus: number): number[] {
  const count = Math.max(0, Math.min(length, room));
  const first = Math.max(0, Math.min(length - count, focus - Math.floor(count / 2)));
  return range(count).map((offset) => first + offset);
}

export function boardLines(lane: Lane, room: Area, look: Look): Line[] {
  const { board } = lane;
  if (!board) return [];
  const scale = scaleFor(board, room);
  const odds = new Map((lane.oddsFitBoard ? (lane.odds ?? []) : []).map((move) => [`${move.cell}`, move]));
  const attempt = attemptsOf(lane).at(-1);
  const struck =
    attempt?.failed && lane.entries.findLast(({ type }) => type === 'move' || type === 'attempt') === attempt;
  const [focusRow, focusColumn] = lane.lastCell ?? lane.odds?.[0]?.cell ?? [0, 0];
  const rows = visible(
    board.cells.length,
    Math.floor((room.height - (board.columns ? 1 : 0)) / scale.height),
    focusRow,
  );
  const columns = visible(columnsOf(board), Math.floor((room.width - (board.rows ? 2 : 0)) / scale.width), focusColumn);
  const margin = (label = ''): Line => (board.rows ? [dim(label.padEnd(2))] : []);
  const label = (text = ''): Span => dim(text.padStart(Math.ceil(scale.width / 2)).padEnd(scale.width));
  const heading = board.columns ? [[...margin(), ...columns.map((column) => label(board.columns?.[column]))]] : [];
  const body = rows.flatMap((row) =>
    range(scale.height).map((part): Line => {
      const squares = columns.flatMap((column) => {
        const place = `${row},${column}`;
        const symbol = board.cells[row][column] ?? ' ';
        const square = {
          symbol,
          odds: odds.get(place),
          struck: Boolean(struck) && `${attempt?.cell}` === place,
          last: `${lane.lastCell}` === place,
        };
        return drawSquare(board, square, scale, part, look);
      });
      return [...margin(part === Math.floor((scale.height - 1) / 2) ? board.rows?.[row] : ''), ...squares];
    }),
  );
  return [...heading, ...body].map((line) => centred(line, room.width));
}

export function BoardPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const look = useContext(LookContext);
  const { width, height } = inside(area);
  const { board } = lane;
  const lines = boardLines(lane, { width, height: height - 1 }, look);
  const legend = Object.entries(board?.pieces ?? {}).flatMap(
    ([symbol, { name, tone }], index): Line =>
      name && board ? [index > 0 ? ' ' : '', span(glyphOf(board, symbol, look), tone), dim(` ${name}`)] : [],
  );
  const above = range(Math.max(0, Math.floor((height - 1 - lines.length) / 2))).map((): Line => []);
  const padded = range(height - 1).map((row) => [...above, ...lines][row] ?? []);
  return (
    <Panel title={lane.odds ? 'shade = P(move)' : 'board'} lines={[...padded, centred(legend, width)]} {...area} />
  );
}
