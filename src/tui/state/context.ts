/** The exact context as lines. What a harness removed is no part of it, so that stands on lines of its own. */
import type { Segment } from '../../core/events.ts';

export function contextLines(segments: Segment[]): Segment[][] {
  const lines: Segment[][] = [[]];
  let removed: Segment[][] = [];
  for (const { text, mark } of segments) {
    const pieces = text.split('\n');
    if (mark === 'removed') {
      removed.push(...pieces.map((piece) => [{ text: piece, mark }]));
      continue;
    }
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        lines.push(...removed, []);
        removed = [];
      }
      if (piece) lines[lines.length - 1].push({ text: piece, mark });
    }
  }
  return [...lines, ...removed];
}
