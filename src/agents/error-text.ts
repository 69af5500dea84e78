/** How runtimes, shells, HTTP APIs and agent frameworks say that something went wrong, where no format flags it. */
import { STATUS_CODES } from 'node:http';
import { stripVTControlCharacters } from 'node:util';
import { isObject, type JsonObject, jsonIn } from './json.ts';

export type Reading = 'failure' | 'doubt' | 'success';

/** Patterns are tried on the two ends of a result only, so a long one costs no more than a short one. */
const END = 1500;
const LONGEST_LINE = 300;

/** The box that some programs draw round a message. */
const FRAME = /^[\u2500-\u257f]+ ?/;

export function linesAtEnds(text: string): { head: string[]; tail: string[] } {
  const linesOf = (part: string): string[] =>
    stripVTControlCharacters(part)
      .split(/\r?\n/)
      .map((line) => line.slice(0, LONGEST_LINE).replace(FRAME, '').trimEnd())
      .filter((line) => line.trim());
  const head = linesOf(text.slice(0, END));
  return { head, tail: text.length > END ? linesOf(text.slice(-END)) : head };
}

const matches = (patterns: RegExp[], line: string): boolean => patterns.some((pattern) => pattern.test(line));

const HTTP_FAULTS = Object.entries(STATUS_CODES).filter(([code]) => Number(code) >= 400);
const HTTP_FAULT = HTTP_FAULTS.map(([code, words]) => `${code}:? ${words}`).join('|');

const HTTP_STATUS = new RegExp(
  String.raw`^((HTTP(/[\d.]+)?( error)?|status( code)?):? [45]\d\d\b(?! is )|[45]\d\d (client|server) error|${HTTP_FAULT})`,
  'i',
);
const ERROR_PAGE = new RegExp(
  String.raw`^<(!doctype|html).{0,300}<title>(${HTTP_FAULT})|^<\?xml[^>]*>\s*<Error(Response)?[ >]|^<.{0,400}:Body>\s*<\w+:Fault\b`,
  'is',
);

/** A line that a program writes when it fails. It counts at either end of a result. */
const COMPLAINTS = [
  /^([\w.$:]{0,80}(Error|Exception)|error|fatal|panic|exception)(:(?! (0|none|null|\(none\))$)|\[\w+\]| \[\w+\]:| \w?\d+\b(?!-)|$)/,
  /^(ERROR|FATAL|E):|^(ERROR \d+ \(|\[ERROR\] |npm (ERR!|error) |E[A-Z]{4,}: |\[(Errno|WinError) -?\d+\]|Exception in thread )/,
  /^\S{1,200}: (fatal )?error\b|^\S{1,40}: \*\*\* |^curl: \(\d+\)|^Segmentation fault|\(core dumped\)$/i,
  /^[\w./-]+: (.*: )?(cannot |can't |command not found|not found$|no such file|permission denied|is a directory|not a directory|syntax error|(invalid|unrecognized|illegal) option|connection refused)/i,
  /is not recognized as (an internal|the name of)|\(\w+(Error|Exception)\)$/,
  // A class in brackets, as Elixir and SQLAlchemy write it. Then Redis, Go and PowerShell.
  /^(\*\* )?\(([\w.]{0,80}(Error|Exception)|[\w.]{1,40}\.errors\.\w+|error)\) /,
  /^(ERR|WRONGTYPE|NOAUTH|NOPERM) |^\S{1,200}\.go:\d+:\d+: |^[A-Z]\w+-[A-Z]\w+ ?: (Cannot|Could not|Unable|Access|The term|A parameter)/,
];

/** These close an error of many lines, whatever it begins with. */
const SIGNATURE = /^\s*(\+ FullyQualifiedErrorId|\+ CategoryInfo|\(Background on this error|Execution halted$)/;

/** What else a result may begin with when it is an error. */
const OPENINGS = [
  /^\W{0,3}(\w+ ){0,2}(error|exception|failure)( -?\d+)?\W{0,2}(:(?! ?(0|none|null|\d+\.\d+%?)$)|$)/i,
  /^(error|exception) (?!handling|logging|reporting|tracking)(\w+ing|in|from|on|at|while|when|during|code|occurred|-)\b/i,
  /^(traceback \(|<(tool_use_)?error>|\(?[\w.]+Error\)|err: |❌|\d+ validation errors?\b)/i,
  /^(an? (\w+ )?(error|exception) (has )?occurred|(i |we )?(encountered|ran into) an error|there was an error|something went wrong)/i,
  /^failed(: (?!0\b)| to | with )|^(?!no |none |\d)([\w-]+ ){1,3}(failed(:| to| with| for| because| due|[.!]?$)|timed out)/i,
  /^((sorry|unfortunately), )?(i |we )?(cannot|can.t|could ?n.t|could not|unable to|(am|was) unable to) (?!the |an? )\w/i,
  /^(invalid|unknown|unsupported|unrecognized|missing|no such|insufficient) [\w'"]/i,
  /^((permission|access) denied|unauthori[sz]ed|forbidden|not (found|authori[sz]ed|authenticated|permitted|allowed)|bad (request|gateway)|internal server error|service unavailable|too many requests|connection (refused|reset)|time-?out$|timed out)/i,
  /^(No replacement was performed|Your proposed edit has introduced|Found \d+ matches of the string)/,
];

/** What a short result may hold anywhere in its first line when it is an error. */
const PHRASES = [
  /\b(not found|no such (file|table|column|key|tool)|does ?n.t exist|does not exist|(permission|access) denied)\b/i,
  /\b(is (not (a )?valid|invalid|required|not (allowed|permitted|supported|defined))|violates \w+)\b/i,
  /\b(exceeded|exceeds (the )?max\w*|missing \d+ required|unexpected keyword)\b/i,
  /\bE(NOENT|ACCES|PERM|EXIST|CONN[A-Z]+|TIMEDOUT|NOTFOUND|AI_AGAIN)\b/,
];
const SHORT = 4;

/** A test runner's or a build's last word. */
const FAILED_RUN =
  /\b[1-9]\d* (failed|failing)\b|^\d+ (examples?|runs?|tests?), .*\b[1-9]\d* (failure|error)|^Found [1-9]\d* errors?\b|\([1-9]\d* errors?, \d+ warn|^FAILED\b|^FAIL\b|\bBUILD FAIL(URE|ED)\b|test result: FAILED/;
const PASSED_RUN = /\b[1-9]\d* (passed|passing)\b|\bBUILD SUCCESS|^OK\b/;
const LAST_LINES = 5;

/** Lines that follow an error and belong to it: a stack, a hint, or the runtime's name. */
const TRAILER =
  /^(\s|[}\]^]|at |hint:|note:|please |try |did you mean|use |check |available |caused by|LINE \d|operable |Node\.js v|<\/error>)/i;

const WORRYING =
  /\b(error|exception|fail(ed|ure)|denied|refused|invalid|cannot|unable|already|unavailable|sorry)\b(?![./]\w)/i;
const WARNING = /^(npm )?(warn|notice|note)/i;

function readWords(text: string, asked?: string[]): Reading {
  const { head, tail } = linesAtEnds(text);
  if (head.length === 0) return 'success';
  const first = head[0].trim();
  if (HTTP_STATUS.test(first) || ERROR_PAGE.test(head.join('\n'))) return 'failure';
  const isShort = head.length <= SHORT && text.length <= END && !WARNING.test(first);
  const isWorrying = head.length === 1 && first.length <= 80 && WORRYING.test(first);
  // A bare word on top of a list is one of its members.
  const isListed = head.length > 1 && /^[a-z]+$/.test(first);
  const opensAsError =
    (!isListed && (matches(COMPLAINTS, first) || matches(OPENINGS, first))) || (isShort && matches(PHRASES, first));
  const isSigned = SIGNATURE.test(tail.at(-1) ?? '');
  if (opensAsError) {
    const isAllError = isSigned || head.slice(1).every((line) => TRAILER.test(line));
    const namesWhatWasAsked = asked?.some((path) => first.includes(path));
    return asked && !isAllError && !namesWhatWasAsked ? 'doubt' : 'failure';
  }
  const lastLines = tail.slice(-LAST_LINES);
  const last = tail.findLast((line) => !TRAILER.test(line)) ?? '';
  const endsAsError = matches(COMPLAINTS, last) || isSigned || /^\w*(Error|Exception): /.test(last);
  if (asked) return endsAsError || isWorrying ? 'doubt' : 'success';
  if (endsAsError || lastLines.some((line) => FAILED_RUN.test(line.trim()))) return 'failure';
  if (lastLines.some((line) => PASSED_RUN.test(line))) return 'success';
  const complains = [...head, ...lastLines].some((line) => matches(COMPLAINTS, line));
  return complains || isWorrying ? 'doubt' : 'success';
}

const isFilled = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).some(isFilled)
    : Boolean(value) && !/^(none|null|ok|success|0)$/i.test(`${value}`);

/** The keys that an API wraps round an error. An object with any other key also holds data. */
const ENVELOPE =
  /^(err|message|msg|detail|reason|title|type|code|status|success|ok|hint|path|instance|time|request|trace|doc|stack)/i;

function readObject(value: JsonObject): Reading {
  const { status, data, result } = value;
  const flags = [value.success, value.ok, value.isError === undefined ? undefined : !value.isError];
  if (flags.includes(false) || value.is_error === true) return 'failure';
  if (flags.includes(true) || /^(ok|success|succeeded)$/i.test(`${status}`)) return 'success';
  const isEnvelope = Object.keys(value).every((key) => ENVELOPE.test(key) || !isFilled(value[key]));
  const isHttpFault = (code: unknown): boolean => /^[45]\d\d$/.test(`${code}`);
  if ([status, value.status_code, value.statusCode, isEnvelope && value.code].some(isHttpFault)) return 'failure';
  const errors = [
    value.error,
    value.Error,
    value.err,
    value.errorMessage,
    value.error_message,
    value.error_code,
    value.errcode,
  ];
  // A bare number beside other data is a measurement.
  if (errors.some((error) => isFilled(error) && (isEnvelope || typeof error !== 'number')))
    return isFilled(data) || isFilled(result) ? 'doubt' : 'failure';
  if (/^(error|fail(ed|ure)?)$/i.test(`${status}`))
    return isEnvelope || (/^error$/i.test(`${status}`) && !('id' in value)) ? 'failure' : 'doubt';
  if (Array.isArray(value.errors) && value.errors.length > 0) return isEnvelope ? 'failure' : 'doubt';
  // FastAPI puts nothing but its complaint under `detail`.
  if (isEnvelope && Array.isArray(value.detail)) return 'failure';
  const words = isEnvelope
    ? (value.detail ?? value.message)
    : Object.keys(value).length === 1 && (result ?? value.output);
  return typeof words === 'string' ? readWords(words) : 'success';
}

/** JSON, or a dictionary as Python prints it. */
export function objectIn(text: string): JsonObject | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const PYTHON: Record<string, string> = { None: 'null', True: 'true', False: 'false' };
  const asJson = (token: string): string =>
    PYTHON[token] ?? (token[0] === "'" ? JSON.stringify(token.slice(1, -1)) : token);
  const value = jsonIn(text) ?? jsonIn(text.slice(0, END).replace(/"[^"]*"|'[^']*'|\b(None|True|False)\b/g, asJson));
  return isObject(value) ? value : undefined;
}

/**
 * `asked` is given for a tool that passes on what others wrote, such as a log, where an error may be only a quotation.
 * It holds the tool's name, and the paths that the call asked for.
 */
export function readingOf(text: string, asked?: string[]): Reading {
  const value = objectIn(text);
  if (value) return readObject(value);
  if (/^\s*\{\s*["']error["']\s*:\s*["'{][^"'}]/.test(text.slice(0, END))) return 'failure';
  return /^\s*\[\s*[{["]/.test(text.slice(0, END)) ? 'success' : readWords(text, asked);
}
