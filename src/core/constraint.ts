import type { ToolCall } from './message.ts';

/** A limit on what the decoder may write. It is stated on text, so no tokenization gets round it. */
export type Constraint =
  | {
      kind: 'refuse';
      /** `whole` is true when the reply would end with this text. */
      refuses(text: string, whole: boolean): boolean;
    }
  | { kind: 'only'; replies: string[] }
  /** For a prompt with tools: the reply has to be a call, or may not hold some calls, however they are spelled. */
  | { kind: 'calls'; required: boolean; refuses?(call: ToolCall): boolean };
