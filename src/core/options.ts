/** Options as plain values, from which a command's flags and a study file's keys both derive, and their parsers. */
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { unique } from './lists.ts';

export interface Option<Value = unknown> {
  /** What follows the flag in the help, such as `n`. A switch has none. */
  argument?: string;
  help: string;
  parse(text: string): Value;
  choices?: readonly string[];
  default?: Value;
  /** It may be given again. Each text is parsed into a list, and the lists are joined. */
  repeats?: boolean;
  /** The keys of the options that cannot be given with it. */
  conflicts?: string[];
  /** For a text that holds a path: the same text, with the path made absolute from this folder. */
  from?(folder: string, text: string): string;
}

/** Keyed in camel case: `maxTurns` is `--max-turns` in a command, and `max-turns` in a study file. */
export type OptionSet = Record<string, Option>;

type ValueOf<Each> = Each extends Option<infer Value> ? Value : never;
type Defaulted<All> = { [Key in keyof All]: All[Key] extends { default: unknown } ? Key : never }[keyof All];
export type OptionValues<All> = { [Key in keyof All]?: ValueOf<All[Key]> } & {
  [Key in Defaulted<All>]: ValueOf<All[Key]>;
};

export function dashed(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function option<Value>(argument: string, help: string, parse: (text: string) => Value): Option<Value> {
  return { argument, help, parse };
}

export function withDefault<Value>(given: Option<Value>, value: NoInfer<Value>): Option<Value> & { default: Value } {
  return { ...given, default: value };
}

export function switchOption(help: string): Option<boolean> {
  return { help, parse: (text) => text === 'true' };
}

export function fileOption(help: string): Option<string> {
  return { argument: 'file', help, parse: String, from: resolve };
}

export function choiceOption<Name extends string>(
  argument: string,
  help: string,
  choices: readonly Name[],
): Option<Name> {
  function parse(text: string): Name {
    if (choices.includes(text as Name)) return text as Name;
    throw new InvalidArgumentError(`Choose from: ${choices.join(', ')}.`);
  }
  return { argument, help, choices, parse };
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function nonNegative(text: string): number {
  if (text.trim() && Number.isFinite(Number(text)) && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError('Give a number that is 0 or more.');
}

export function nameList(text: string): string[] {
  const names = unique(
    text
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean),
  );
  if (names.length === 0) throw new InvalidArgumentError('Give one name or more, with commas between.');
  return names;
}

export function listOf<Name extends string>(choices: readonly Name[]): (text: string) => Name[] {
  return (text) => {
    const names = nameList(text) as Name[];
    const unknown = names.find((name) => !choices.includes(name));
    if (unknown) throw new InvalidArgumentError(`"${unknown}" is not one of: ${choices.join(', ')}.`);
    return names;
  };
}

export function numbers(parse: (text: string) => number): (text: string) => number[] {
  return (text) => unique(nameList(text).map(parse));
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
