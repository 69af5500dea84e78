/** Text and numbers as they are shown to people. */

const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NAMES: Record<string, string | undefined> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\x1b': '\\e' };

export function escapeCharacter(character: string): string {
  return NAMES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** One line that cannot steer a terminal: control and formatting characters are spelled out. */
export function printable(text: string): string {
  return text.replace(UNSEEN, escapeCharacter);
}

/** As `printable`, and line ends stay. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

export function signed(value: number, digits = 2): string {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? '−' : '+'}${size}`;
}

/** Never rounds to 0% or 100%: a model is not certain. */
export function percentOf(logprob: number): string {
  const percent = 100 * Math.exp(logprob);
  if (percent < 0.05) return '<0.1%';
  if (percent >= 99.5) return '>99%';
  return `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : many}`;
}

/** As in "a, b and c". */
export function listInWords(names: string[]): string {
  return names.length < 2 ? names.join('') : `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** As one word of a POSIX shell's command. */
export function shellQuoted(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
