/** Telling that a tool's result is a failure, and of what kind, without ever repeating its words. */

const OPENS_AS_ERROR =
  /^\s*([\w.]*(error|exception)\b(?![./-]\w| count)|traceback \(|(fatal|failed)\b(?![./-]\w)|<tool_use_error>|\{\s*"error"\s*:(?!\s*(null|false|"")))/i;

export function looksLikeError(text: string): boolean {
  return OPENS_AS_ERROR.test(text.slice(0, 200));
}

/** The first that matches names the kind. An error often quotes the arguments, so only these fixed words are given out. */
const KINDS: [pattern: RegExp, words: string, transient?: true][] = [
  [
    /no such (file|dir)|not ?found|does ?n.t exist|does not exist|ENOENT|no \w+ matching|\b404\b/i,
    'what it asked for does not exist',
  ],
  [/permission|forbidden|unauthori[sz]ed|denied|read-?only|EACCES|\b40[13]\b/i, 'it was not permitted'],
  [/timed out|^\W*time-?out|time-?out ?(error|exce|after|expired)|ETIMEDOUT|deadline exceeded/i, 'it timed out', true],
  [/rate.?limit|too many requests|\b429\b/i, 'it was rate-limited', true],
  [
    /connection (reset|refused|error)|ECONN|temporar|unavailable|overloaded|\b50[234]\b/i,
    'the service was unavailable',
    true,
  ],
  [/unknown (tool|function)|no such tool/i, 'there is no such tool'],
  [/too (large|long|big)|exceed/i, 'it went over a limit'],
  [
    /argument|parameter|invalid|missing|required|pars(e|ing)|syntax|TypeError|ValueError/i,
    'its arguments were not accepted',
  ],
];

const kindOf = (error: string): (typeof KINDS)[number] | undefined => KINDS.find(([pattern]) => pattern.test(error));

export function describeFailure(tool: string, error: string): string {
  // A name that a model made up may have the arguments run into it.
  return `${/^[\w.:-]{1,64}/.exec(tool)?.[0] ?? 'a tool'}: ${kindOf(error)?.[1] ?? 'it returned an error'}`;
}

export function isTransient(error: string): boolean {
  return kindOf(error)?.[2] ?? false;
}
