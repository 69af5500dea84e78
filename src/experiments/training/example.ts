/** A training example as a value, whatever it was made from and however it will be written. */
import type { ChatPrompt, ToolCall } from '../../core/message.ts';

/** Each is named for the trainer of TRL's that reads it. */
export const exampleFormats = ['dpo', 'sft', 'grpo'] as const;
export type ExampleFormat = (typeof exampleFormats)[number];

/** A reply's text, or its one call. */
export type Action = string | ToolCall;

export interface Example {
  id: string;
  /** The position, episode or task. The examples of a group are never parted by a split. */
  group: string;
  /** The board that it is made at, which another group may reach too. */
  board?: string;
  /** A `correction` follows a failure. In an `again`, an action that was made before is the right one. */
  kind: 'correction' | 'again';
  prompt: ChatPrompt;
  right: Action;
  /** Of a correction: the failed action. */
  repeat?: Action;
  /** One that is known to fail here, and has not been tried. */
  otherWrong?: Action;
  /** In a game: every reply that is legal and does not lose. */
  accepted?: string[];
}

/** What gave no example. It is counted by its reason, which follows "as" in a sentence. */
export interface LeftOut {
  what: 'failure' | 'episode' | 'run' | 'example';
  reason: string;
}

export type Outcome = Example | LeftOut;

export const isLeftOut = (outcome: object): outcome is LeftOut => 'reason' in outcome;

export const leftOut = (what: LeftOut['what'], reason: string): LeftOut => ({ what, reason });
