/** A chart of shares from 0 to 100%, with both axes, as a picture. */
import { range } from '../../core/lists.ts';
import { type Area, type Ink, joined, type Stroke } from './cells.ts';

export type PlotPoint = [x: number, y: number];

const MARGIN = 5;
const AXIS: Ink = { color: 'gray' };

export class Plot {
  private readonly cells: Stroke[][];
  private readonly width: number;
  private readonly height: number;

  constructor(
    area: Area,
    private readonly from: number,
    private readonly to: number,
  ) {
    this.width = Math.max(2, area.width - MARGIN);
    // Below the plot stand the axis and its labels.
    this.height = Math.max(2, area.height - 2);
    this.cells = range(this.height).map(() => range(this.width).map((): Stroke => ({ text: ' ' })));
  }

  mark([x, y]: PlotPoint, glyph: string, ink: Ink): void {
    this.put(this.columnOf(x), this.rowOf(y), glyph, ink);
  }

  /** A faint straight line, such as the one of no change. */
  guide([x0, y0]: PlotPoint, [x1, y1]: PlotPoint, glyph: string): void {
    const first = this.columnOf(x0);
    const last = this.columnOf(x1);
    for (let column = first; column <= last; column++)
      this.put(column, this.rowOf(y0 + ((y1 - y0) * (column - first)) / Math.max(1, last - first)), glyph, AXIS);
  }

  /** Level from each point to half way, then up or down to the next one's height. */
  line(points: PlotPoint[], ink: Ink): void {
    for (let index = 1; index < points.length; index++) {
      const [left, right] = [points[index - 1], points[index]].map(([x]) => this.columnOf(x));
      const [before, after] = [points[index - 1], points[index]].map(([, y]) => this.rowOf(y));
      const turn = Math.floor((left + right + 1) / 2);
      for (let column = left; column <= right; column++) {
        const isTaken = column === left && index > 1;
        if (!isTaken) this.put(column, column < turn ? before : after, '─', ink);
      }
      if (before === after) continue;
      for (let row = Math.min(before, after); row <= Math.max(before, after); row++) this.put(turn, row, '│', ink);
      this.put(turn, before, after < before ? '╯' : '╮', ink);
      this.put(turn, after, after < before ? '╭' : '╰', ink);
    }
  }

  /** Words at the left or the right edge, just above a height or else at it. They give way to what is drawn there. */
  note(text: string, side: 'left' | 'right', y: number, ink: Ink = AXIS): void {
    const row = this.rowOf(y);
    const first = side === 'left' ? 1 : this.width - text.length;
    const place = this.cells[row].slice(first, first + text.length);
    if (first < 0 || place.length < text.length || place.some((cell) => cell.text !== ' ' && cell.color !== AXIS.color))
      return;
    for (const [offset, glyph] of [...text].entries()) this.put(first + offset, row, glyph, ink);
  }

  /** `labels` name the two ends of the x axis, and what lies between them. */
  picture([left, middle, right]: [string, string, string]): Stroke[][] {
    const half = this.height % 2 === 1 && this.height >= 5 ? (this.height - 1) / 2 : undefined;
    const ticks = new Map([
      [0, '100%'],
      [half, '50%'],
      [this.height - 1, '0%'],
    ]);
    const rows = this.cells.map((cells, row) => {
      const tick = ticks.get(row);
      return [{ text: (tick ? `${tick}┤` : '│').padStart(MARGIN), ...AXIS }, ...cells];
    });
    const room = this.width - left.length - right.length;
    const between = middle.length + 2 <= room ? middle.padStart(Math.floor((room + middle.length) / 2)) : '';
    const axis = '└'.padStart(MARGIN) + '─'.repeat(this.width);
    const labels = ' '.repeat(MARGIN) + left + between.padEnd(room) + right;
    return [...rows, [{ text: axis, ...AXIS }], [{ text: labels, ...AXIS }]].map(joined);
  }

  private columnOf(x: number): number {
    return Math.round(((x - this.from) / (this.to - this.from || 1)) * (this.width - 1));
  }

  private rowOf(y: number): number {
    return Math.round((1 - y) * (this.height - 1));
  }

  private put(column: number, row: number, text: string, ink: Ink): void {
    if (this.cells[row]?.[column]) this.cells[row][column] = { text, ...ink };
  }
}
