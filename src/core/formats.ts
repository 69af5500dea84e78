/** The ways to lay a transcript out, and what sets each apart. Other code asks these fields, and never a format's name. */

export interface FormatTraits {
  /** It is plain text, which no chat template wraps. */
  raw?: boolean;
  /** The one game that it can lay out. */
  onlyGame?: string;
  /** It spells moves and frames replies in its own way, so it takes no notation, no list of moves and no free replies. */
  ownWords?: boolean;
  /** Its defaults for `--opening` and `--max-turns`. */
  opening: number;
  maxTurns: number;
}

export const formats = ['chat', 'completion', 'ragen'] as const;
export type Format = (typeof formats)[number];

export const formatTraits: Record<Format, FormatTraits> = {
  chat: { opening: 3, maxTurns: 30 },
  completion: { raw: true, opening: 3, maxTurns: 30 },
  ragen: { onlyGame: 'sokoban', ownWords: true, opening: 0, maxTurns: 5 },
};

export function canLayOut(format: Format, game: string): boolean {
  return (formatTraits[format].onlyGame ?? game) === game;
}

/** As in "chat, code". */
export function describeLayout({ format, notation }: { format: Format; notation: string }): string {
  return formatTraits[format].ownWords ? format : `${format}, ${notation}`;
}
