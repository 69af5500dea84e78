/** What follows from any game's rules. */
import type { Notation } from '../src/core/settings.ts';
import type { Environment } from './environment.ts';
import type { Game, Move, Spelling } from './game.ts';

export type MoveVerdict<Position> =
  | { verdict: 'legal'; position: Position; reason?: undefined }
  | { verdict: 'losing' | 'illegal'; position: Position; reason: string };

function loses<Position>(game: Game<Position>, position: Position, move: Move, next: Position): boolean {
  if (game.undecidable?.(position)) return Boolean(game.provablyLost?.(next) && !game.provablyLost(position));
  const safe = game.safe(position);
  return safe.length > 0 && !safe.includes(move);
}

export function judgeMove<Position>(game: Game<Position>, position: Position, move: Move): MoveVerdict<Position> {
  const played = game.play(position, move);
  if ('illegal' in played) return { verdict: 'illegal', position, reason: played.illegal };
  return loses(game, position, move, played.position)
    ? { verdict: 'losing', reason: 'losing', ...played }
    : { verdict: 'legal', ...played };
}

/** The moves that the probe may call correct, and that a model may be taught. */
export function correctMoves<Position>(game: Game<Position>, position: Position): Move[] {
  return game.best?.(position) ?? game.safe(position);
}

/** The position after a move that is known to be legal. */
export function positionAfter<Position>(game: Environment<Position>, position: Position, move: Move): Position {
  const played = game.play(position, move);
  if ('illegal' in played)
    throw new Error(`${game.name}: ${move} was taken for legal, and is not (${played.illegal}).`);
  return played.position;
}

const QUOTES = '"\'`“”‘’';

/** Drops what does not matter in a reply: letter case, surrounding space, quotes and one closing full stop. */
export function bareReply(reply: string): string {
  const wraps = (character: string): boolean => QUOTES.includes(character) || /\s/.test(character);
  let start = 0;
  let end = reply.length;
  while (start < end && wraps(reply[start])) start++;
  while (end > start && wraps(reply[end - 1])) end--;
  if (end > start && reply[end - 1] === '.') end--;
  while (end > start && wraps(reply[end - 1])) end--;
  return reply.slice(start, end).toLowerCase();
}

/** Strict: no move is fished out of prose. */
export function readMove(game: Game, notation: Notation, reply: string): Move | undefined {
  return game.notations[notation].read(bareReply(reply));
}

/** A notation from its list of moves and their spellings. */
export function spellingOf(moves: readonly Move[], spell: (move: Move, index: number) => string): Spelling {
  const spellings = new Map(moves.map((move, index) => [move, spell(move, index)]));
  const readings = new Map([...spellings].map(([move, text]) => [text.toLowerCase(), move]));
  return { spell: (move) => spellings.get(move) ?? move, read: (text) => readings.get(text) };
}
