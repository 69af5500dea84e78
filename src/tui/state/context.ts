/** The exact context as lines. What a harness removed is no part of it, so that stands on lines of its own. */
import type { Segment } from '../../core/events.ts';

export function contextLines<Piece extends Segment>(segments: Piece[]): Piece[][] {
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
