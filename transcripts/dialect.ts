/** How an environment is talked about: what the model is told, and how its replies are read. */
import type { Move } from '../games/game.ts';

export interface ParsedReply {
  /** The reply as the transcript keeps it. */
  action: string;
  /** None when the reply is unreadable. */
  moves: Move[];
  /** The part of the reply whose probability is the move's. */
  scored: string;
  /** The move's own spelling, where the reply may hold more than the move. */
  answer?: string;
}

/** What a reply did. */
export interface ReplyEffect<Position = unknown> {
  /** The position before the reply, then after each of its moves. A rejected move leaves it as it was. */
  positions: Position[];
  opponent: Move[];
  /** What an environment that is not a game said to it. */
  said?: string;
  /** Where the next reply will be made. */
  position: Position;
  /** How many replies and how many moves have been made, this one's included. */
  turns: number;
  spent: number;
}

export interface Dialect<Position = unknown> {
  system: string;
  /** The line that says how to write a move. */
  notation: string;
  prefill: string;
  /** Whether the model's own thinking is turned on. */
  think: boolean;
  maxTokens: number;
  movesAReply: number;
  /** How many moves an episode may spend. */
  budget: number;
  /** Whether a reply opens with its move, so that every move has a probability before the reply is written. */
  movesFirst: boolean;
  spell(move: Move): string;
  /** A whole reply that makes these moves. */
  write(...moves: Move[]): string;
  /** The reply, once the text written so far has come to an end. */
  finish(text: string): string | undefined;
  read(reply: string): ParsedReply;
  /** The moves that a reply under way has already spelled. `whole` says that it would end here. */
  readSoFar(text: string, whole?: boolean): Move[];
  /** The first observation. */
  show(position: Position): string;
  /** The observation after a reply that changed the position. */
  observe(effect: ReplyEffect<Position>): string;
  /** The observation after one that did not, round a message. */
  respond(effect: ReplyEffect<Position>, message: string): string;
  /** The message of an illegal or unreadable reply, where the format has its own in place of the error. */
  ownMessage?(verdict: 'illegal' | 'unreadable'): string;
}
