/** A user's task, from CSV as a spreadsheet saves it or from JSON Lines. */
import { parse } from 'csv-parse/sync';
import { z } from 'zod';
import { at, InputError, messageOf } from '../../core/errors.ts';
import { type Line, parseJsonLines } from '../../core/files.ts';
import { groupBy } from '../../core/lists.ts';
import { CHOICE_LIMIT } from '../../core/routing.ts';
import type { Example } from './task.ts';

const NAMES = {
  input: ['input', 'text', 'question', 'prompt'],
  right: ['answer', 'label', 'output', 'target'],
  group: ['group'],
};
type Names = typeof NAMES;

const tidy = (text: string): string => text.normalize().replace(/\s+/g, ' ').trim();
const fold = (text: string): string =>
  tidy(text.normalize('NFKC'))
    .toLowerCase()
    .replace(/(?<=.)\.$/, '');

/** Where each part stands among these headings, if the input and the answer both do. */
function locate(headings: string[], names: Names): Record<keyof Names, number> | undefined {
  const folded = headings.map(fold);
  const find = (part: keyof Names): number =>
    names[part].map((name) => folded.indexOf(fold(name))).find((index) => index >= 0) ?? -1;
  const places = { input: find('input'), right: find('right'), group: find('group') };
  return places.input >= 0 && places.right >= 0 ? places : undefined;
}

function unnamed(names: Names): string {
  return `named "${names.input[0]}" and "${names.right[0]}". If yours have other names, give them: --columns INPUT,ANSWER.`;
}

function exampleOf(cells: string[], places: Record<keyof Names, number>): Example {
  const [input, right, group] = [places.input, places.right, places.group].map((place) => tidy(cells[place] ?? ''));
  if (!input || !right) throw new InputError(`the ${input ? 'answer' : 'input'} is empty.`);
  return { input, right, group: group || undefined };
}

function fromJsonLines(text: string, name: string, names: Names): Line<Example>[] {
  return parseJsonLines(text, name, z.record(z.string(), z.unknown())).map(({ place, value }) => ({
    place,
    value: at(place, () => {
      const places = locate(Object.keys(value), names);
      if (!places) throw new InputError(`it needs fields ${unnamed(names)}`);
      const cells = Object.values(value).map((cell) =>
        typeof cell === 'object' && cell !== null ? JSON.stringify(cell) : `${cell ?? ''}`,
      );
      return exampleOf(cells, places);
    }),
  }));
}

interface Row {
  record: string[];
  info: { lines: number };
}

/** The delimiter is the one under which some row is the header. What stands above that row is a title. */
function fromCsv(text: string, name: string, names: Names): Line<Example>[] {
  const settings = {
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    skip_records_with_empty_values: true,
  };
  const read = (delimiter: string, more = {}): Row[] =>
    parse(text, { ...settings, delimiter, ltrim: delimiter !== '\t', ...more }) as unknown as Row[];
  for (const delimiter of [',', ';', '\t', '|']) {
    const start = read(delimiter, { to: 20, skip_records_with_error: true }).findIndex(({ record }) =>
      locate(record, names),
    );
    if (start < 0) continue;
    let all: Row[];
    try {
      all = read(delimiter);
    } catch (error) {
      throw new InputError(`${name}: ${messageOf(error)}.`);
    }
    const [{ record: headings }, ...rows] = all.slice(start);
    const width = headings.findLastIndex((heading) => heading.trim()) + 1;
    return rows
      .filter(({ record }) => !locate(record, names))
      .map(({ record, info }) => {
        const place = `${name} line ${info.lines}`;
        if (record.slice(width).some((cell) => cell.trim())) {
          throw new InputError(
            `${place}: it has more cells than the header. Put text that holds ${JSON.stringify(delimiter)} in double quotes.`,
          );
        }
        return {
          place,
          value: at(place, () => exampleOf(record, locate(headings, names) as Record<keyof Names, number>)),
        };
      });
  }
  throw new InputError(`${name} needs a header row with columns ${unnamed(names)}`);
}

/** `columns` names the input's column, the answer's and perhaps the group's. Answers that differ only in case, width or a full stop are one. */
export function parseTask(text: string, name: string, columns?: string[]): Example[] {
  if (columns && (columns.length < 2 || columns.length > 3))
    throw new InputError('--columns is INPUT,ANSWER or INPUT,ANSWER,GROUP.');
  const names = columns ? { input: [columns[0]], right: [columns[1]], group: columns.slice(2) } : NAMES;
  const lines = (/^\s*\{/.test(text) ? fromJsonLines : fromCsv)(text, name, names);
  const spellings = groupBy(lines, ({ value }) => fold(value.right));
  if (spellings.size < 2 || spellings.size > CHOICE_LIMIT) {
    throw new InputError(
      `${name} has ${spellings.size} distinct answers. They are the choices, and there must be from 2 to ${CHOICE_LIMIT}.`,
    );
  }
  const commonest = (same: Line<Example>[]): string =>
    [...groupBy(same, ({ value }) => value.right)].sort(([, a], [, b]) => b.length - a.length)[0][0];
  const choices = new Map([...spellings].map(([folded, same]) => [folded, commonest(same)]));
  return [...groupBy(lines, ({ value }) => value.input).values()].map(([first, ...repeats]) => {
    const other = repeats.find(({ value }) => fold(value.right) !== fold(first.value.right));
    if (other) throw new InputError(`${other.place}: the same input has another answer at ${first.place}.`);
    return { ...first.value, right: choices.get(fold(first.value.right)) as string };
  });
}
