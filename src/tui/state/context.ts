/** The exact context as lines. What a harness removed is no part of it, so that stands on lines of its own. */
import type { Segment } from '../../core/events.ts';
import { safe, wrappedLines } from '../draw/text.ts';

function contextLines<Piece extends Segment>(segments: Piece[]): Piece[][] {
  const lines: Piece[][] = [[]];
  let removed: Piece[][] = [];
  for (const segment of segments) {
    const pieces = segment.text.split('\n');
    if (segment.mark === 'removed') {
      removed.push(...pieces.map((text) => [{ ...segment, text }]));
      continue;
    }
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        lines.push(...removed, []);
        removed = [];
      }
      if (piece) lines[lines.length - 1].push({ ...segment, text: piece });
    }
  }
  return [...lines, ...removed];
}

/** Ink would wrap a line too, but drops its background colour at the break. */
function rowsOfLine<Piece extends Segment>(line: Piece[], width: number): Piece[][] {
  const pieces = line.map((piece) => ({ ...piece, text: safe(piece.text) }));
  const whole = pieces.map(({ text }) => text).join('');
  // A character takes two columns at most.
  if (2 * whole.length <= width) return [pieces];
  return wrappedLines(whole, width).map((text) => {
    const row: Piece[] = [];
    for (let left = text.length; left > 0 && pieces.length > 0; ) {
      const taken = pieces[0].text.slice(0, left);
      row.push({ ...pieces[0], text: taken });
      pieces[0].text = pieces[0].text.slice(left);
      if (!pieces[0].text) pieces.shift();
      left -= taken.length;
    }
    return row;
  });
}

/** A panel's frame, and the margin for each row's sign. */
const BESIDE_THE_TEXT = 6;

/** The harmless rows that a context takes in a panel of this width. */
export function contextRows<Piece extends Segment>(segments: Piece[], panelWidth: number): Piece[][] {
  return contextLines(segments).flatMap((line) => rowsOfLine(line, panelWidth - BESIDE_THE_TEXT));
}

/** Of the panel that shows the context in the answer to "why". */
export const whyContextWidth = (columns: number): number => columns - Math.max(42, Math.round(columns * 0.36));
