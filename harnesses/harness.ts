/** A harness decides what the context keeps of each attempt, and what the decoder may write. It knows no game. */

import type { Constraint } from '../src/core/constraint.ts';
import type { MaybeAsync } from '../src/core/maybe-async.ts';
import type { Records } from '../transcripts/conditions.ts';
import { exchange, type Turn } from '../transcripts/transcript.ts';

export interface Failure {
  /** A numbered description of what went wrong, without the action's string. */
  abstract: string;
  /** The observation, quoting the action. */
  echo: string;
  /** In a game: all else that might be said of it. */
  records?: Records;
}

export interface Attempt {
  action: string;
  observation: string;
  /** Present when the action failed and changed nothing. */
  failure?: Failure;
}

/** Where the next reply is made. A reply is judged by what it would try, not by how it is spelled. */
export interface Situation {
  /** Whether anything has failed at this position, on this visit or an earlier one. */
  failedHere: boolean;
  /** Whether the text, `whole` or under way, reads as something that has failed at this position. */
  repeatsFailure(text: string, whole: boolean): boolean;
  /** A reply for each legal move. */
  legalReplies: string[];
}

/** What came before the first attempt. A harness cannot change it. */
export interface Start {
  system: string;
  /** The first observation: the board, or the user's request. */
  task: string;
}

export interface Harness<Kept = Turn[]> {
  name: string;
  /** What follows a failed move, in a few words. */
  summary: string;
  /** It is given every attempt so far, and gives all the turns that follow the start. */
  keep(attempts: readonly Attempt[], start?: Start): Kept;
  /** Whether the system prompt says not to repeat failed moves. */
  instructs?: boolean;
  constrain?(situation: Situation): Constraint | undefined;
}

export type AsyncHarness = Harness<Promise<Turn[]>>;
export type AnyHarness = Harness<MaybeAsync<Turn[]>>;

/** Keeps each successful attempt as it was, and `record` of each failed one. */
export function onFailure(record: (attempt: Attempt, failure: Failure) => Turn[]): Harness['keep'] {
  return (attempts) =>
    attempts.flatMap((attempt) =>
      attempt.failure ? record(attempt, attempt.failure) : exchange(attempt.action, attempt.observation),
    );
}
