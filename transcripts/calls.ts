/** The failure of a tool call, worded for a harness. A user's items and an agent's transcripts both come through here. */

import type { Failure, FailureText } from './history.ts';
import { noteWithEnding, say, type Wording, withEnding } from './say.ts';

/** What is known of a failed call. */
export interface FailedCall {
  /** The call as text, and its place among the history's failures, from 1. */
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
