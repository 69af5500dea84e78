/**
 * Ink lays out, measures and parses every stroke of every frame, which for a board is most of the frame's cost. So it is
 * given a blank of a picture's size, with one marker in each row, and `withPictures` puts the rows in afterwards.
 */
import chalk, { type BackgroundColorName, type ForegroundColorName } from 'chalk';
import { Box, Transform } from 'ink';
import type { ReactElement } from 'react';
import { sum } from '../../core/lists.ts';
import { capitalized } from '../../core/text.ts';
import type { Stroke } from '../draw/cells.ts';

/** Markers are characters for private use, which `safe` lets into no text. */
const FIRST_MARKER = 0xe000;
const MARKER_AND_BLANK = /([\ue000-\uf8ff])( *)/g;

/** The rows of the frame that Ink is drawing, in the order of their markers. */
const marked: Stroke[][] = [];

const widthOf = (row: Stroke[]): number => sum(row.map(({ text }) => text.length));

/** Rows of strokes, which must be harmless text already, with every character one column wide. */
export function Picture({ rows }: { rows: Stroke[][] }): ReactElement {
  const mark = (_: string, row: number): string => String.fromCharCode(FIRST_MARKER + marked.push(rows[row]) - 1);
  return (
    <Box width={Math.max(0, ...rows.map(widthOf))} height={rows.length} flexShrink={0}>
      <Transform transform={mark}>{rows.map(() => '.').join('\n')}</Transform>
    </Box>
  );
}

function painted({ text, color, backgroundColor: paper, bold }: Stroke): string {
  let brush = bold ? chalk.bold : chalk;
  if (color) brush = color.startsWith('#') ? brush.hex(color) : brush[color as ForegroundColorName];
  if (paper)
    brush = paper.startsWith('#') ? brush.bgHex(paper) : brush[`bg${capitalized(paper)}` as BackgroundColorName];
  return brush(text);
}

export function withPictures(frame: string): string {
  const rows = marked.splice(0);
  return frame.replace(MARKER_AND_BLANK, (_, marker: string, blank: string) => {
    const row = rows[marker.charCodeAt(0) - FIRST_MARKER];
    return row.map(painted).join('') + blank.slice(widthOf(row) - 1);
  });
}
