/** The failure of a tool call, worded for a harness. A user's items and an agent's transcripts both come through here. */

import type { Failure, FailureText, Turn } from './history.ts';
import { noteWithEnding, say, type Wording, withEnding } from './say.ts';

/** What is known of a failed call. */
export interface FailedCall {
  /** What an ending's `{failed}` names, and the call's place among the history's failures, from 1. */
  call: string;
  number: number;
  error: string;
  echo?: string;
  abstract?: string;
  neutral?: string;
  success?: string;
}

/** `asResult` puts round a text whatever marks it as a result, where the call is not a native one. */
export function callFailure(failed: FailedCall, wording: Wording, asResult = (text: string): string => text): Failure {
  const { call, number, error, echo, abstract, neutral, success } = failed;
  const result = (text: string | undefined): FailureText | undefined =>
    text === undefined ? undefined : (ending) => asResult(withEnding(text, ending));
  return {
    texts: {
      verbatim: result(error),
      echo: result(echo),
      neutral: result(neutral),
      success: result(success),
      abstract: abstract === undefined ? undefined : (ending) => withEnding(abstract, ending),
      marker: (ending) => noteWithEnding(say(wording, 'marker', { number }), ending),
    },
    placeholders: { failed: call },
  };
}

/** What stands for a native call and its result. */
export interface NativeTrace {
  hidesArguments: boolean;
  /** The call is hidden from attention. */
  hidden?: true;
  text: string;
}

/**
 * A note may hold a tool's words, which an outsider may have written, so it never becomes the user's turn. It is the
 * result of its call, which stays in its place with no arguments. A stand-in for each would be worse: a model that
 * copied it would make a call that runs.
 */
export function nativeTraces(turns: Turn[]): NativeTrace[] {
  const traces: NativeTrace[] = [];
  for (const { kind, text, hidden } of turns) {
    const last = traces.at(-1);
    if (kind === 'action') traces.push({ hidesArguments: false, hidden, text: '' });
    else if (last) last.text += (last.text && '\n') + text;
    else traces.push({ hidesArguments: true, text });
  }
  return traces;
}
