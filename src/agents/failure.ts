/** Telling what kind of failure an error is, without ever repeating its words. */

/** A number is an HTTP status only where it stands as one, and not as in "line 503". */
const status = (codes: string): string =>
  String.raw`(^|http\S{0,100}|status|code|error|got|returned|with)\W{0,3}(${codes})\b`;
const anyOf = (...patterns: (RegExp | string)[]): RegExp =>
  new RegExp(patterns.map((pattern) => (typeof pattern === 'string' ? pattern : pattern.source)).join('|'), 'i');

/** The first that matches names the kind. An error often quotes the arguments, so only these fixed words are given out. */
const KINDS: [pattern: RegExp, words: string, transient?: true][] = [
  [
    anyOf(/no such (file|dir)|not ?found|does ?n.t exist|does not exist|ENOENT|no \w{1,40} matching/, status('404')),
    'what it asked for does not exist',
  ],
  [anyOf(/permission|forbidden|unauthori[sz]ed|denied|read-?only|EACCES/, status('40[13]')), 'it was not permitted'],
  [
    anyOf(
      /timed out|time-?out ?(error|exce|after|expired)|ETIMEDOUT|deadline exceeded/,
      /(^\W*(error: )?|(request|connect(ion)?|read|socket|gateway|due to) ?)time-?out/,
      status('408'),
    ),
    'it timed out',
    true,
  ],
  [
    anyOf(/rate.?(limit|exceeded)|too many requests|throttl|resource.exhausted/, status('429')),
    'it was rate-limited',
    true,
  ],
  [
    anyOf(
      /connection ?(reset|refused|error|closed|aborted)|ECONN|EAI_AGAIN|fetch failed|socket hang up|network error/,
      /temporar(y|ily) (un|fail|error|problem|issue|down|out)|unavailable|overloaded|bad gateway|internal server error/,
      status('50[0234]|529'),
    ),
    'the service was unavailable',
    true,
  ],
  [
    /not (yet )?ready|still (starting|running|loading)|in progress|database is locked|deadlock|(try|ask) again (later|shortly|soon|in \d)/i,
    'it was not ready',
    true,
  ],
  [/unknown (tool|function)|no such tool/i, 'there is no such tool'],
  [/too (large|long|big)|exceed/i, 'it went over a limit'],
  [
    /argument|parameter|invalid|missing|required|pars(e|ing)|syntax|TypeError|ValueError/i,
    'its arguments were not accepted',
  ],
];

/** Of a very long error, only so many characters at each end are looked at. */
const END = 4000;

function kindOf(given: string): (typeof KINDS)[number] | undefined {
  const error = `${given}`;
  const ends = error.length > 2 * END ? `${error.slice(0, END)}\n${error.slice(-END)}` : error;
  return KINDS.find(([pattern]) => pattern.test(ends));
}

/** A name that a model made up may have the arguments run into it. */
export function toolName(tool: string): string {
  return /^[\w.:-]{1,64}/.exec(tool)?.[0] ?? 'a tool';
}

export function kindInWords(error: string): string {
  return kindOf(error)?.[1] ?? 'it returned an error';
}

export function describeFailure(tool: string, error: string): string {
  return `${toolName(tool)}: ${kindInWords(error)}`;
}

export function isTransient(error: string): boolean {
  return kindOf(error)?.[2] ?? false;
}
