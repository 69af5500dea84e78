/** Whether a tool's result is a failure, a success, or neither. */
import { commandOf, effectOf, programsIn } from './effects.ts';
import { linesAtEnds, objectIn, readingOf } from './error-text.ts';
import type { CallPiece, ResultPiece } from './formats/format.ts';
import { objectOrEmpty } from './json.ts';
import { remembered } from './remembered.ts';

/**
 * A failure is `flagged` by the format, or `inferred` from an exit code or the result's text. A `doubtful` result may be
 * an error, or may only quote one. A call that the user `rejected`, or that was `cancelled`, never ran. One with no
 * result is `unknown`.
 */
export type CallOutcome = 'flagged' | 'inferred' | 'doubtful' | 'succeeded' | 'rejected' | 'cancelled' | 'unknown';

/** How the guard's refusal begins. */
export const REFUSAL = 'Not run: this call has already failed';

const REJECTED =
  /^(error: )?(the user (doesn.t|does not) want to|the user (has )?(declined|rejected|denied)|user (rejected|declined) |\[request interrupted by user|\[operation cancelled\]|(exec command |patch )?(rejected|aborted) by user)/i;
const CANCELLED = /^(<tool_use_error>)?(sibling tool call errored|cancelled: parallel tool call)/i;

/** A line that holds an exit code and nothing else, so that a file or a log which merely speaks of one is no failure. */
const EXIT_LINE =
  /^\[?(?:<returncode>|exit[ _]?(?:code|status):? ?|return ?code:? ?|(?:the )?(?:process|command) (?:exited|finished|completed|failed) with (?:exit )?(?:code|status):? )(-?\d+)(?:<\/returncode>)?\.?\]?$/i;
const LINES_AT_AN_END = 5;

const exitCodeIn = remembered((text: string): number | undefined => {
  const value = objectIn(text);
  if (value) {
    const codes = [value, objectOrEmpty(value.metadata)].flatMap((each) => [
      each.exit_code,
      each.exitCode,
      each.returncode,
      each.return_code,
    ]);
    return codes.find((code) => typeof code === 'number');
  }
  const { head, tail } = linesAtEnds(text);
  const lines = [...head.slice(0, LINES_AT_AN_END), ...tail.slice(-LINES_AT_AN_END).reverse()];
  const code = lines.map((line) => EXIT_LINE.exec(line.trim())?.[1]).find((found) => found !== undefined);
  return code === undefined ? undefined : Number(code);
});

/** These answer "no" with the exit code 1: nothing matched, or the files differ. */
const ANSWERS_BY_EXIT_CODE = /^([ef]?grep|rg|ag|pgrep|which|diff|cmp|test|\[|git (grep|diff))$/;

/** Where such a program ends a command, its 1 is an answer, unless it may be an earlier program's. */
function outcomeOfOne(call: CallPiece, text: string): CallOutcome | undefined {
  const command = commandOf(call) ?? '';
  const programs = command ? programsIn(command) : [call.name.toLowerCase()];
  if (!ANSWERS_BY_EXIT_CODE.test(programs.at(-1) ?? '')) return undefined;
  if (/\b(cd|sh|cat): .{0,200}(no such file|permission denied|not found)/i.test(text.slice(0, 1000))) return undefined;
  return programs.length === 1 || effectOf(call) === 'reads' ? 'succeeded' : 'doubtful';
}

export function isRefusal(text: string): boolean {
  return text.slice(0, 100).includes(REFUSAL);
}

const PATH = /[\w-]+([./][\w-]+)+/g;
const OUTCOMES = { failure: 'inferred', doubt: 'doubtful', success: 'succeeded' } as const;

const outcomeOfText = remembered((name: string, given: string, text: string): CallOutcome => {
  const call = { name, arguments: given };
  const showsContent = effectOf(call) === 'reads';
  // A name of one word, such as `read`, may stand in any text.
  const asked = call.arguments.slice(0, 1000).match(PATH) ?? [];
  const reading = readingOf(text, showsContent ? [...asked, ...(/_/.test(call.name) ? [call.name] : [])] : undefined);
  // A result that the call itself spelled out, as with `echo`, is no complaint.
  if (reading === 'failure' && showsContent && call.arguments.includes(text.trim())) return 'doubtful';
  return OUTCOMES[reading];
});

/** `pattern` replaces all that is otherwise inferred from the text. */
export function outcomeOf(call: CallPiece, result: ResultPiece, pattern?: RegExp): CallOutcome {
  const { text, isError, notRun } = result;
  const head = text.slice(0, 200).trim();
  if (notRun) return notRun;
  if (REJECTED.test(head)) return 'rejected';
  if (CANCELLED.test(head)) return 'cancelled';
  const exitCode = result.exitCode ?? (pattern || isError === false ? undefined : exitCodeIn(text));
  const answer = exitCode === 1 && outcomeOfOne(call, text);
  if (answer) return answer;
  if (isError) return 'flagged';
  if (isRefusal(text) || exitCode) return 'inferred';
  // `search` has no memory, as `test` has on a global pattern.
  if (pattern) return text.search(pattern) >= 0 ? 'inferred' : 'succeeded';
  return isError === false || exitCode === 0 ? 'succeeded' : outcomeOfText(call.name, call.arguments, text);
}
