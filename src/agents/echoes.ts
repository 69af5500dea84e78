/** An error's own words, without the call's arguments that it repeats. */
import { stripVTControlCharacters } from 'node:util';
import { jsonIn } from './json.ts';

const GONE = '…';

/** A longer value is a text, such as a file's contents. Its lines are echoes, but its single words are not. */
const LONGEST_NAME = 200;
const MOST_VALUES = 100;
const SHORTEST_LINE = 8;

function leavesOf(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf);
  return typeof value === 'string' || typeof value === 'number' ? [`${value}`.replace('\u0000#', '').trim()] : [];
}

/** A small number is as likely a fact about the world, as in "the total is 305", so it stays. */
const isTelling = (value: string): boolean => value.length > 1 && !/^-?[\d.]{1,4}$|^-?\d{1,4}\.\d+$/.test(value);

const isWordCharacter = (character = ''): boolean => /[\p{L}\p{N}_]/u.test(character);

/** It leaves a value that is only part of a longer word. */
function withoutValue(text: string, value: string): string {
  const pieces = text.split(value);
  let result = pieces[0];
  for (let index = 1; index < pieces.length; index++) {
    const joinsBefore = isWordCharacter(value[0]) && isWordCharacter(pieces[index - 1].at(-1));
    const joinsAfter = isWordCharacter(value.at(-1)) && isWordCharacter(pieces[index][0]);
    result += (joinsBefore || joinsAfter ? value : GONE) + pieces[index];
  }
  return result;
}

/** A suggestion, to the end of its line. It often holds the failed value, mended. */
const SUGGESTION = /((?:did you mean|perhaps you meant|\bhint:).*)/i;

/** Whole values go, as do the lines of long ones, and the paths inside a command. A suggestion stays whole. */
export function withoutEchoes(error: string, given: string): string {
  const parsed = jsonIn(given);
  const values = (parsed === undefined ? [given.trim()] : leavesOf(parsed)).filter(isTelling);
  const words = values
    .filter(({ length }) => length <= LONGEST_NAME)
    .flatMap((value) => value.split(/[\s'"`;|&<>()=]+/));
  const paths = words.filter((word) => /\w[./]\w/.test(word) && isTelling(word));
  const escaped = values.map((value) => JSON.stringify(value).slice(1, -1));
  const whole = values.length > 0 ? [given.trim(), JSON.stringify(parsed) ?? given.trim()] : [];
  const echoes = [...new Set([...whole, ...values, ...escaped, ...paths])].slice(0, MOST_VALUES);
  echoes.sort((a, b) => b.length - a.length);
  let text = '';
  for (const piece of stripVTControlCharacters(error).split(SUGGESTION))
    text += SUGGESTION.test(piece) ? piece : echoes.reduce(withoutValue, piece);
  const lines = new Set(values.flatMap((value) => value.split('\n').map((line) => line.trim())));
  const isEcho = (line: string): boolean => line.trim().length >= SHORTEST_LINE && lines.has(line.trim());
  return text
    .split('\n')
    .map((line) => (isEcho(line) ? GONE : line))
    .join('\n')
    .trim();
}
