/** A position as a picture. It is all that the screen and a replay know of a game. */
import { z } from 'zod';
import { range } from './lists.ts';

const SIDE = 100;
const labels = z.array(z.string()).max(SIDE).optional();

export const boardSchema = z.object({
  columns: labels,
  rows: labels,
  /** A string for each row, and in it an ASCII symbol for each square: the board that the model reads. */
  cells: z.array(z.string().max(SIDE)).max(SIDE),
  /** How the screen draws each symbol. Those with a name stand in its legend. */
  pieces: z.record(
    z.string(),
    z.object({
      glyph: z.string(),
      tone: z.enum(['model', 'opponent', 'goal', 'wall', 'floor']),
      name: z.string().optional(),
    }),
  ),
});
export type Board = z.infer<typeof boardSchema>;

/** Row and column, from 0 at the top left. */
export const cellSchema = z.tuple([z.int(), z.int()]);
export type Cell = z.infer<typeof cellSchema>;

export function rowsOf(squares: string, width: number): string[] {
  return range(squares.length / width).map((row) => squares.slice(row * width, (row + 1) * width));
}

export function boardText({ columns, rows, cells }: Board): string {
  const line = (label: string | undefined, squares: Iterable<string>): string =>
    [...(label === undefined ? [] : [label]), ...squares].join(' ');
  const heading = columns ? [line(rows && ' ', columns)] : [];
  return [...heading, ...cells.map((squares, row) => line(rows?.[row], squares))].join('\n');
}
