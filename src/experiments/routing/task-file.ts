/** A user's task, from CSV as a spreadsheet saves it or from JSON Lines. */

import { type Options, parse } from 'csv-parse/sync';
import { z } from 'zod';
import { InputError, messageOf, withPlace } from '../../core/errors.ts';
import { type Line, parseJsonLines } from '../../core/files.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { CHOICE_LIMIT } from '../../store/routing-log.ts';
import { checkChoices } from './odd-choices.ts';
import type { Example } from './task.ts';

const NAMES = {
  input: ['input', 'text', 'question', 'prompt'],
  right: ['answer', 'label', 'output', 'target'],
  group: ['group'],
};
type Names = typeof NAMES;
/** The column of each part, or −1. */
type Places = Record<keyof Names, number>;

const tidy = (text: string): string => text.normalize().replace(/\s+/g, ' ').trim();
const fold = (text: string): string =>
  tidy(text.normalize('NFKC'))
    .toLowerCase()
    .replace(/(?<=.)\.$/, '');

/** Where each part stands among these headings, if the input and the answer both do. */
function locate(headings: string[], names: Names): Places | undefined {
  const folded = headings.map(fold);
  const find = (part: keyof Names): number =>
    names[part].map((name) => folded.indexOf(fold(name))).find((index) => index >= 0) ?? -1;
  const places = { input: find('input'), right: find('right'), group: find('group') };
  return places.input >= 0 && places.right >= 0 ? places : undefined;
}

function unnamed(names: Names): string {
  return `named "${names.input[0]}" and "${names.right[0]}". If yours have other names, give them: --columns INPUT,ANSWER.`;
}

function exampleOf(cells: string[], places: Places): Example {
  const [input, right, group] = [places.input, places.right, places.group].map((place) => tidy(cells[place] ?? ''));
  if (!input || !right) throw new InputError(`the ${input ? 'answer' : 'input'} is empty.`);
  return { input, right, group: group || undefined };
}

function fromJsonLines(text: string, name: string, names: Names): Line<Example>[] {
  return parseJsonLines(text, name, z.record(z.string(), z.unknown())).map(({ place, value }) => ({
    place,
    value: withPlace(place, () => {
      const places = locate(Object.keys(value), names);
      if (!places) throw new InputError(`it needs fields ${unnamed(names)}`);
      const cells = Object.values(value).map((cell) =>
        typeof cell === 'object' && cell !== null ? JSON.stringify(cell) : `${cell ?? ''}`,
      );
      return exampleOf(cells, places);
    }),
  }));
}

interface CsvLine {
  record: string[];
  info: { lines: number };
}

const LINE_END = /\r\n|\r|\n/;

function readRows(text: string, delimiter: string, more: Options = {}): CsvLine[] {
  return parse(text, {
    info: true,
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== '\t',
    record_delimiter: ['\r\n', '\n', '\r'],
    skip_records_with_empty_values: true,
    ...more,
  }) as unknown as CsvLine[];
}

/** The first line of a row that a stray quote has stretched over others: several of its lines have an answer in place. */
function swallowingLine(rows: CsvLine[], delimiter: string, answerColumn: number): number | undefined {
  const answers = new Set(unique(rows.map(({ record }) => record[answerColumn] ?? '')).map(fold));
  for (const { record, info } of rows) {
    if (!record.some((cell) => LINE_END.test(cell))) continue;
    const lines = record.join(delimiter).split(LINE_END);
    const whole = lines.filter((line) => answers.has(fold(line.split(delimiter)[answerColumn] ?? '\0')));
    if (whole.length > 1) return info.lines - lines.length + 1;
  }
  return undefined;
}

/** Many programs write tab-separated text with no quoting, so there a quote that makes no sense is part of the text. */
function readTable(text: string, name: string, delimiter: string, answerColumn: number): CsvLine[] {
  let fault: string;
  try {
    const rows = readRows(text, delimiter);
    const line = swallowingLine(rows, delimiter, answerColumn);
    if (line === undefined) return rows;
    fault = `${name} line ${line}: a double quote opens here and takes in the rows below. Remove it, or write it twice inside a quoted cell.`;
  } catch (error) {
    fault = `${name}: ${messageOf(error)}.`;
  }
  if (delimiter === '\t') return readRows(text, delimiter, { quote: false });
  throw new InputError(fault);
}

const DELIMITERS = [',', ';', '\t', '|'];

interface Layout {
  delimiter: string;
  places: Places;
  width: number;
  header?: CsvLine;
}

const widthOf = (record: string[]): number => record.findLastIndex((cell) => cell.trim()) + 1;
const topRows = (text: string, delimiter: string, count: number): CsvLine[] =>
  readRows(text, delimiter, { to: count, skip_records_with_error: true });

/** The delimiter is the one under which some row is the header. What stands above that row is a title. */
function layoutByHeader(text: string, names: Names): Layout | undefined {
  for (const delimiter of DELIMITERS) {
    for (const header of topRows(text, delimiter, 20)) {
      const places = locate(header.record, names);
      if (places) return { delimiter, places, width: widthOf(header.record), header };
    }
  }
  return undefined;
}

/** Two columns, of which one repeats a few answers. The first row is an example if another input has its answer too. */
function layoutWithoutHeader(text: string): Layout | undefined {
  for (const delimiter of DELIMITERS.toReversed()) {
    const rows = topRows(text, delimiter, 1000).map(({ record }) => record.map(fold));
    if (rows.filter((cells) => widthOf(cells) === 2).length <= rows.length / 2) continue;
    const distinct = [0, 1].map((column) => unique(rows.map((cells) => cells[column])).length);
    const [input, right] = distinct[0] > distinct[1] ? [0, 1] : [1, 0];
    const [first] = rows;
    const isExample = rows.some((cells) => cells[right] === first[right] && cells[input] !== first[input]);
    if (isExample && distinct[input] >= 2 * distinct[right])
      return { delimiter, places: { input, right, group: -1 }, width: 2 };
  }
  return undefined;
}

function examplesIn(text: string, name: string, { delimiter, places, width, header }: Layout): Line<Example>[] {
  const repeatsHeader = (record: string[]): boolean =>
    [places.input, places.right].every((place) => header && fold(record[place] ?? '') === fold(header.record[place]));
  const rows = readTable(text, name, delimiter, places.right).filter(
    ({ record, info }) => info.lines > (header?.info.lines ?? 0) && !repeatsHeader(record),
  );
  const answers = groupBy(rows, ({ record }) => fold(record[places.right] ?? ''));
  const uses = (cell: string): number => answers.get(fold(cell))?.length ?? 0;
  return rows.map(({ record, info }) => {
    const place = `${name} line ${info.lines}`;
    const quoteIt = `Put text that holds ${JSON.stringify(delimiter)} in double quotes.`;
    if (widthOf(record) > width)
      throw new InputError(`${place}: it has more cells than the ${header ? 'header' : 'other rows'}. ${quoteIt}`);
    const example = withPlace(place, () => exampleOf(record, places));
    const moved = uses(example.right) === 1 && record.slice(places.right + 1).find((cell) => uses(cell) > 1);
    if (moved) {
      throw new InputError(
        `${place}: its answer would be "${example.right}", which no other row has, and "${tidy(moved)}" stands further right. ${quoteIt}`,
      );
    }
    return { place, value: example };
  });
}

function fromCsv(text: string, name: string, names: Names, onNotice: (notice: string) => void): Line<Example>[] {
  const layout = layoutByHeader(text, names) ?? (names === NAMES ? layoutWithoutHeader(text) : undefined);
  if (!layout)
    throw new InputError(`${name} needs a header row with columns ${unnamed(names)} If it has none, add one.`);
  const { header, places } = layout;
  if (!header)
    onNotice(
      `${name} has no header row. Column ${places.input + 1} is read as the input, and ${places.right + 1} as the answer.`,
    );
  return examplesIn(text, name, layout);
}

/** An input with two answers has no right one, so it is left out. Where most are so, a column is misnamed. */
function withoutDisputed(lines: Line<Example>[], onNotice: (notice: string) => void): Line<Example>[] {
  const disputed = new Set<string>();
  let firstDispute: string | undefined;
  for (const [input, [first, ...repeats]] of groupBy(lines, ({ value }) => value.input)) {
    const other = repeats.find(({ value }) => fold(value.right) !== fold(first.value.right));
    if (!other) continue;
    disputed.add(input);
    firstDispute ??= `${other.place}: the same input has another answer at ${first.place}.`;
  }
  const kept = lines.filter(({ value }) => !disputed.has(value.input));
  if (kept.length < lines.length / 2)
    throw new InputError(`${firstDispute} So have most rows. Are the input and the answer the right way round?`);
  if (firstDispute) onNotice(`${firstDispute} Left out for this: ${plural(disputed.size, 'input')}.`);
  return kept;
}

/** `columns` names the input's column, the answer's and perhaps the group's. Answers that differ only in case, width or a full stop are one. */
export function parseTask(
  text: string,
  name: string,
  columns?: string[],
  onNotice: (notice: string) => void = () => {},
): Example[] {
  if (columns && (columns.length < 2 || columns.length > 3))
    throw new InputError('--columns is INPUT,ANSWER or INPUT,ANSWER,GROUP.');
  const names = columns ? { input: [columns[0]], right: [columns[1]], group: columns.slice(2) } : NAMES;
  const read = /^\s*\{/.test(text) ? fromJsonLines(text, name, names) : fromCsv(text, name, names, onNotice);
  const lines = withoutDisputed(read, onNotice);
  const spellings = groupBy(lines, ({ value }) => fold(value.right));
  checkChoices([...spellings.values()], onNotice);
  if (spellings.size < 2 || spellings.size > CHOICE_LIMIT) {
    throw new InputError(
      `${name} has ${spellings.size} distinct answers. They are the choices, and there must be from 2 to ${CHOICE_LIMIT}.`,
    );
  }
  const commonest = (same: Line<Example>[]): string =>
    [...groupBy(same, ({ value }) => value.right)].sort(([, a], [, b]) => b.length - a.length)[0][0];
  const choices = new Map([...spellings].map(([folded, same]) => [folded, commonest(same)]));
  return [...groupBy(lines, ({ value }) => value.input).values()].map(([first]) => {
    return { ...first.value, right: choices.get(fold(first.value.right)) as string };
  });
}
