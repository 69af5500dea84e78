import type { Board, Cell } from '../src/core/board.ts';
import type { Notation } from '../src/core/settings.ts';
import type { Environment } from './environment.ts';

/** A move's name, whatever the notation. The built-in games use its `code` spelling. */
export type Move = string;

export interface Spelling {
  spell(move: Move): string;
  /** Takes lower-case text with nothing round it. A move off the board reads too, and is then illegal. */
  read(text: string): Move | undefined;
}

/**
 * An environment with a board and a list of moves. The model always moves first. The reason that `play` gives for an
 * illegal move has a `reason.NAME` entry in the wording.
 */
export interface Game<Position = unknown> extends Environment<Position> {
  /** Every move on the board, legal or not. */
  moves: readonly Move[];
  /** The moves one step past the last row or column. */
  offBoard: readonly Move[];
  /** The moves that a small slip would turn this one into. */
  neighbours(move: Move): Move[];
  /** The move that steps back, where there is one. An opening does not play it next. */
  opposite?(move: Move): Move;
  legal(position: Position): Move[];
  /** The legal moves that are known not to lose. While there is one, any other legal move is a losing move. */
  safe(position: Position): Move[];
  /** The safe moves that the probe may call correct, where not all of them are. */
  best?(position: Position): Move[];
  /** For each reason to fail that settles it: whether the failing move has been played before, by either side. */
  playedBefore?: Record<string, boolean>;
  /** Why not every losing move can be told from this start, if that is so. */
  undecidable?(position: Position): string | undefined;
  /** Where it is undecidable: whether the position is known to be lost. A move that makes it so is a losing move. */
  provablyLost?(position: Position): boolean;
  progress?: ProgressMeasure<Position>;
  opposition?: Opposition<Position>;
  notations: Record<Notation, Spelling>;
  draw(position: Position): Board;
  /** Where the screen shows a move. */
  cell(position: Position, move: Move): Cell | undefined;
  /** `rules`, `notation.code`, `notation.phrase`, `notation.index` and a `reason.NAME` for each way to fail. */
  wording: Record<string, string>;
}

/** A game's own measure of how well an episode went. */
export interface ProgressMeasure<Position> {
  name: string;
  /** A sentence for the report, where the name does not say it all. */
  note?: string;
  lowerIsBetter?: boolean;
  /** Whether it can be below zero. */
  signed?: boolean;
  /** From the position after the opening, and that after each move and its answer. Undefined where it cannot be told. */
  measure(positions: Position[]): number | undefined;
}

/** What a game for two tells its opponents. */
export interface Opposition<Position> {
  opponentToMove(position: Position): boolean;
  /** The moves that a greedy player chooses among. */
  greedy(position: Position): Move[];
  /** How good an unfinished position is for the model, between −1,000 and 1,000. */
  value(position: Position): number;
  /** In plies. */
  searchDepth: number;
}
