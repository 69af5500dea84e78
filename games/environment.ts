import type { GameResult } from '../src/core/settings.ts';

/** An action that goes through leads to a position. One that does not gives its reason, and changes no `key`. */
export type Played<Position> = { position: Position; said?: string } | { illegal: string; position?: Position };

/** All that the arena needs: a start from a seed, and a judge of actions. Rules only, over immutable positions. */
export interface Environment<Position = unknown> {
  name: string;
  title: string;
  start(seed: number): Position;
  /** Equal for equal positions, and short. */
  key(position: Position): string;
  play(position: Position, action: string): Played<Position>;
  /** For the model, once it is over. */
  result(position: Position): GameResult | undefined;
  /** Where the model must say that it is done: whether the task is solved, if its turns run out first. */
  isSolved?(position: Position): boolean;
}

/** An environment that is not a game. An action is a line of text, and the model reads what `play` says, word for word. */
export interface TextEnvironment<Position = unknown> extends Environment<Position> {
  system: string;
  task(start: Position): string;
}
