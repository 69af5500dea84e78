import type { GameResult } from '../src/core/settings.ts';

/** An action that goes through leads to a position. One that does not gives its reason, and changes nothing. */
export type Played<Position> = { position: Position; said?: string } | { illegal: string };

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
}

/** An environment that is not a game. An action is a line of text, and the model reads what `play` says, word for word. */
export interface TextEnvironment<Position = unknown> extends Environment<Position> {
  system: string;
  task(start: Position): string;
}
