/** Whether a tool's result is a failure, a success, or neither. */
import { stripVTControlCharacters } from 'node:util';
import type { ResultPiece } from './formats/format.ts';
import { jsonIn, objectOrEmpty } from './json.ts';

/**
 * A failure is `flagged` by the format, or `inferred` from an exit code or the result's text. A call that the user
 * `rejected`, or that was `cancelled`, never ran. One with no result is `unknown`.
 */
export type CallOutcome = 'flagged' | 'inferred' | 'succeeded' | 'rejected' | 'cancelled' | 'unknown';

/** How the guard's refusal begins. */
export const REFUSAL = 'Not run: this call has already failed';

const REJECTED =
  /^(error: )?(the user (doesn.t|does not) want to|the user (has )?(declined|rejected|denied)|user (rejected|declined) |\[request interrupted by user|\[operation cancelled\]|(exec command |patch )?(rejected|aborted) by user)/i;
const CANCELLED = /^(<tool_use_error>)?(sibling tool call errored|cancelled: parallel tool call)/i;

const OPENINGS = [
  /^[\w.]*(error|exception)\b(?![./-]\w| (count|handling|rate)|: (0|none)$)/i,
  /^(fatal|failed)\b(?![./-]\w|: 0\b)/i,
  /^(?!no |none )[a-z_]+( [a-z]+)? failed(:| to| with| for|\.?$)/i,
  /^(traceback \(|<tool_use_error>|an error (has )?occurred|err: )/i,
  /^(E[A-Z]{4,}: |File (does not exist|not found)|No replacement was performed|Your proposed edit has introduced|The path \S+ does not exist)/,
  /^\{\s*["']error["']\s*:(?!\s*(null|none|false|0\b|""|''|\[\s*\]|\{\s*\}))/i,
  /^\{\s*["'](success|ok)["']\s*:\s*false/i,
  // A shell's complaint.
  /^[\w./-]+: (.*: )?(command not found|no such file or directory|permission denied)/i,
];

/** Patterns are tried on the two ends of a result only, so a long one costs no more than a short one. */
const END = 1000;
const headOf = (text: string): string => stripVTControlCharacters(text.slice(0, END)).trim();
const tailOf = (text: string): string => stripVTControlCharacters(text.slice(-END)).trim();

function looksLikeError(text: string): boolean {
  const opening = headOf(text).slice(0, 200);
  if (OPENINGS.some((pattern) => pattern.test(opening))) return true;
  // The second is an MCP tool's result, written out as JSON.
  const value = opening.startsWith('{') ? objectOrEmpty(jsonIn(text)) : {};
  if (value.status === 'error' || value.isError === true) return true;
  // A program may print for a while before it dies.
  return /\n[\w.]*(Error|Exception)\b.*$/.test(tailOf(text)) && text.includes('\nTraceback (most recent call last)');
}

/** A line that holds an exit code and nothing else, so that a file or a log which merely speaks of one is no failure. */
const EXIT_LINE =
  /^\[?(?:<returncode>|exit[ _]?(?:code|status):? ?|return ?code:? ?|(?:the )?(?:process|command) (?:exited|finished|completed|failed) with (?:exit )?(?:code|status):? )(-?\d+)(?:<\/returncode>)?\.?\]?$/i;
const LINES_AT_AN_END = 5;

function exitCodeIn(text: string): number | undefined {
  const head = headOf(text);
  if (head.startsWith('{')) {
    const value = objectOrEmpty(jsonIn(text));
    const codes = [value, objectOrEmpty(value.metadata)].flatMap((each) => [
      each.exit_code,
      each.exitCode,
      each.returncode,
    ]);
    return codes.find((code) => typeof code === 'number');
  }
  const lines = [
    ...head.split('\n').slice(0, LINES_AT_AN_END),
    ...tailOf(text).split('\n').slice(-LINES_AT_AN_END).reverse(),
  ];
  const code = lines.map((line) => EXIT_LINE.exec(line.trim())?.[1]).find((found) => found !== undefined);
  return code === undefined ? undefined : Number(code);
}

export function isRefusal(text: string): boolean {
  return text.slice(0, 100).includes(REFUSAL);
}

/** `pattern` replaces all that is otherwise inferred from the text. */
export function outcomeOf({ text, isError, exitCode, notRun }: ResultPiece, pattern?: RegExp): CallOutcome {
  const head = headOf(text);
  if (notRun) return notRun;
  if (REJECTED.test(head)) return 'rejected';
  if (CANCELLED.test(head)) return 'cancelled';
  if (isError) return 'flagged';
  if (isRefusal(text) || exitCode) return 'inferred';
  // `search` has no memory, as `test` has on a global pattern.
  if (pattern) return text.search(pattern) >= 0 ? 'inferred' : 'succeeded';
  if (isError === false || exitCode === 0) return 'succeeded';
  const code = exitCodeIn(text);
  return (code === undefined ? looksLikeError(text) : code !== 0) ? 'inferred' : 'succeeded';
}
