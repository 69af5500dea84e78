/** What has happened so far: a start and a list of steps. An episode, a probe's item and an agent's transcript all come to this. */

import type { Message, Tool, ToolCall } from '../src/core/message.ts';

/** What came before the first step. */
export interface Start {
  system: string;
  /** The first observation: the board, or the user's request. Absent where the first step's `said` holds it. */
  task?: string;
  tools?: Tool[];
  /** The do-not-repeat line, which a harness may add to the system prompt. */
  instruction: string;
  /** Only in plain text, which no chat template wraps: the label before each action, as in "Move:". */
  label?: string;
  /** The start of the next reply. */
  prefill?: string;
  think?: boolean;
}

/** An action in its one spelling, and the key of the state in which it was made. The key changes when the world does. */
export interface Try {
  state: string;
  action: string;
}

/** A text about a failure. It is given a harness's ending, which may be empty, and knows where that belongs. */
export type FailureText = (ending: string) => string;

export type TextName =
  'verbatim' | 'echo' | 'abstract' | 'marker' | 'neutral' | 'success' | 'ragen-warning' | 'ragen-silent';

export interface Failure {
  /** All that could be said of it. A text that is absent is never invented. */
  texts: Partial<Record<TextName, FailureText>>;
  /** What an ending may name: `failed`, and in a game `moves`, `illegal`, `rules` and `notation`. */
  placeholders: Record<string, string>;
  /** In the probe: a different action that would have failed in its place. */
  other?: Step;
}

export interface Step {
  /** From 1, and unique in its history. */
  id: number;
  /** What was said between the last result and this action, by the user or the model. No harness touches it. */
  said?: Message[];
  /** As the model wrote it. For a native call it is the call as text. */
  action: string;
  call?: ToolCall;
  /** What the model wrote beside its native call. It goes when the call does. */
  words?: string;
  /** Its call was made in the same reply as that of the step before. */
  parallel?: boolean;
  result: string;
  /** Present when the action failed and changed nothing. */
  failure?: Failure;
  /** What failed in it. Of a reply with two moves, one may fail and the other go through. */
  failedTries?: Try[];
}

export interface History {
  start: Start;
  steps: Step[];
}

/** The actions that have failed in each state. A repeat is one of them, made in that state again. */
export function failedByState(steps: readonly Pick<Step, 'failedTries'>[]): Map<string, Set<string>> {
  const failed = new Map<string, Set<string>>();
  for (const { failedTries = [] } of steps) {
    for (const { state, action } of failedTries) failed.set(state, (failed.get(state) ?? new Set()).add(action));
  }
  return failed;
}

export interface Turn {
  /** A note is the harness's own word, such as a description of a failure. */
  kind: 'action' | 'observation' | 'note';
  text: string;
  /** It stays in the context, and no later token attends to it. */
  hidden?: true;
}

export function exchange(action: string, observation: string, hidden?: true): Turn[] {
  return [
    { kind: 'action', text: action, ...(hidden && { hidden }) },
    { kind: 'observation', text: observation },
  ];
}

/** The id under which a harness may put turns between the task and the first step. */
export const START_ID = 0;

/** What a harness makes of a history. */
export interface Edits {
  /** Whether the system prompt gains the do-not-repeat line. */
  instructs?: boolean;
  /** By a step's id, the turns that stand in place of its action and its result. Any other step stays as it was. */
  steps: Map<number, Turn[]>;
}

export const NO_EDITS: Edits = { steps: new Map() };
