/** A picture made of character cells, as the board and the charts are. */

/** A colour is one of chalk's names, or `#rrggbb`. */
export interface Ink {
  color?: string;
  backgroundColor?: string;
  bold?: boolean;
}

/** Some characters in one ink. */
export type Stroke = Ink & { text: string };

export interface Area {
  width: number;
  height: number;
}

/** The same row, with neighbours in one ink joined. */
export function joined(row: Stroke[]): Stroke[] {
  const strokes: Stroke[] = [];
  for (const stroke of row) {
    const last = strokes.at(-1);
    const sameInk =
      last?.color === stroke.color && last?.backgroundColor === stroke.backgroundColor && last?.bold === stroke.bold;
    if (last && sameInk) last.text += stroke.text;
    else if (stroke.text) strokes.push({ ...stroke });
  }
  return strokes;
}

export function centredIn(text: string, width: number, fill = ' '): string {
  return (fill.repeat(Math.max(0, Math.floor((width - text.length) / 2))) + text).padEnd(width, fill);
}
