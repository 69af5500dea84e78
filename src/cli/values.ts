/** Parsers for the values of options. */
import { InvalidArgumentError } from 'commander';
import { unique } from '../core/lists.ts';

export function whole(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function amount(text: string): number {
  if (text.trim() && Number.isFinite(Number(text)) && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError('Give a number that is 0 or more.');
}

export function list(text: string): string[] {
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
    const names = list(text) as Name[];
    const unknown = names.find((name) => !choices.includes(name));
    if (unknown) throw new InvalidArgumentError(`"${unknown}" is not one of: ${choices.join(', ')}.`);
    return names;
  };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
