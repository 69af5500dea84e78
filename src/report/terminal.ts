/** Tables as text. */

import stringWidth from 'string-width';
import { range } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import { leadingFindings, type Report } from './report.ts';
import { cellText, headingOf, legendOf, type Table } from './table.ts';
import { textTable } from './text-table.ts';

export function wrapped(text: string, width: number): string {
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'gu')) ?? []).join('\n');
}

/** In a column of estimates, the means line up on the right, and the heading and the intervals on the left. */
function aligned(heading: string, texts: string[]): string[] {
  const parts = texts.map((text) => text.split(/ (?=\[)/));
  const width = Math.max(...parts.map(([, interval = '']) => interval.length));
  if (width === 0) return [heading, ...texts];
  const means = Math.max(...parts.map(([mean]) => mean.length));
  const lines = [heading, ...parts.map(([mean, interval = '']) => `${mean.padStart(means)} ${interval}`)];
  return lines.map((line) => line.padEnd(Math.max(heading.length, means + 1 + width)));
}

/** A table too wide for the terminal goes on below, with its labels repeated. */
export function tableText(table: Table, width: number): string {
  const { title, says, columns, rows } = table;
  const labels = columns.findIndex(([, unit]) => unit !== 'text');
  const texts = columns.map(([heading, unit], column) => {
    const cells = rows.map((row) => cellText(row[column], unit));
    const named = headingOf([heading, unit]);
    return unit === 'text' ? [named, ...cells] : aligned(named, cells);
  });
  const needs = (chosen: number[]): number =>
    chosen.reduce((total, column) => total + 2 + Math.max(...texts[column].map((text) => stringWidth(text))), -2);
  const parts: number[][] = [];
  for (const column of range(columns.length).slice(labels)) {
    const last = parts.at(-1);
    if (last && needs([...last, column]) <= width) last.push(column);
    else parts.push([...range(labels), column]);
  }
  const bodies = parts.map((chosen) =>
    textTable(
      range(rows.length + 1).map((row) => chosen.map((column) => texts[column][row])),
      labels,
    ),
  );
  return [`== ${title}`, wrapped(says, width), '', bodies.join('\n\n'), ...legendOf(table)].join('\n');
}

/** Without `all`, it has the findings, the warnings and the main tables, and says how many tables are left out. */
export function reportsText(reports: Report[], width: number, all: boolean): string {
  const paragraph = (lines: string[]): string => lines.map((line) => wrapped(line, width)).join('\n');
  const bullets = (sentences: string[]): string =>
    sentences.map((sentence) => `- ${wrapped(sentence, width - 2).replaceAll('\n', '\n  ')}`).join('\n');
  const leading = leadingFindings(reports);
  const named = [...leading].flatMap(([{ title }, own]) =>
    own.map((text) => (reports.length > 1 ? `[${title}] ${text}` : text)),
  );
  const sections = [bullets(named)];
  let hidden = 0;
  for (const report of reports) {
    const { findings, opening, warnings, tables, listing = [], closing } = report;
    const main = tables.filter((table) => table.main);
    const shown = all ? tables : main.length > 0 ? main : tables.slice(0, 1);
    hidden += tables.length - shown.length;
    sections.push(
      paragraph([...opening, ...warnings.map((text) => `Warning: ${text}`)]),
      all ? bullets(findings.slice(leading.get(report)?.length)) : '',
      ...shown.map((table) => tableText(table, width)),
      listing.join('\n'),
      all ? paragraph(closing) : '',
    );
  }
  if (hidden > 0) sections.push(`--all shows ${plural(hidden, 'more table')}.`);
  return sections.filter(Boolean).join('\n\n');
}
