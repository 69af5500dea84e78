/** An episode as a Markdown page, and a table in Markdown. A model's text stands only in code spans, where it is never markup. */

import { type Board, boardText } from '../core/board.ts';
import { type Lane, type LaneEntry, lanesAfter } from '../core/lane.ts';
import { splitGain } from '../core/measures.ts';
import { percentOf, printable, printableLines, signed } from '../core/text.ts';
import type { Recording } from '../store/episodes.ts';
import type { Grid } from './lines.ts';
import { laneNames } from './names.ts';
import { describeHeader, describeTally, describeVerdict, outcomeWords } from './narration.ts';
import { describeAnswer, describeRouting } from './routing-narration.ts';
import { cellText, headingOf } from './table.ts';

const ticksFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function code(text: string): string {
  const shown = printable(text).replaceAll('|', '\\|');
  const ticks = ticksFor(shown, 1);
  return shown.trim() ? `${ticks} ${shown} ${ticks}` : '(empty)';
}

const prose = (text: string): string => printable(text).replace(/[\\`*_[\]<>|&#!~]|:(?=\/)/g, '\\$&');

/** The first row has the headings, and a shorter row is filled up with empty cells. */
function markdownTable([headings, ...body]: unknown[][]): string {
  const rows = [headings, headings.map(() => '---'), ...body];
  return rows.map((row) => `| ${headings.map((_, column) => row[column] ?? '').join(' | ')} |`).join('\n');
}

/** A first label that the row above has too is left out. Its texts are the caller's own, and may be markup. */
export function gridMarkdown({ columns, rows }: Grid): string {
  const body = rows.map(([label, ...cells], index) => [
    label === rows[index - 1]?.[0] ? '' : label,
    ...cells.map((cell, column) => cellText(cell, columns[column + 1][1])),
  ]);
  return markdownTable([columns.map(headingOf), ...body]);
}

function boardBlock(board: Board | undefined): string[] {
  const text = board ? printableLines(boardText(board)) : '';
  return board ? [`${ticksFor(text, 3)}text`, text, ticksFor(text, 3), ''] : [];
}

function rowOf(entry: LaneEntry): string[] | undefined {
  if (entry.type === 'move') return ['', code(entry.text), entry.actor];
  if (entry.type !== 'attempt') return entry.type === 'outcome' ? undefined : ['', '', prose(entry.message)];
  const { turn, reply, repeats, gain } = entry;
  const scores = gain
    ? [...[gain.pre, gain.fail, gain.abstract].map(percentOf).map(prose), signed(splitGain(gain).gain)]
    : [];
  const verdict = prose(describeVerdict(entry)) + (entry.actor === 'human' ? ' (typed)' : '');
  return [
    `${turn}`,
    code(entry.toolCalls?.map(({ text }) => text).join(' ') || reply),
    verdict,
    repeats > 0 ? `**×${repeats + 1}**` : '',
    ...scores,
  ];
}

const HEADINGS = ['Turn', 'Reply', 'Verdict', 'Repeat', 'P before', 'P after', 'P if abstract', 'G (nats)'];

function laneSection(harness: string, lane: Lane): string[] {
  return [
    `## ${prose(harness)}`,
    '',
    markdownTable([HEADINGS, ...lane.entries.map(rowOf).filter((row) => row !== undefined)]),
    '',
    ...boardBlock(lane.board),
    `${lane.outcome ? outcomeWords[lane.outcome] : 'unfinished'} · ${describeTally(lane)}`,
    '',
  ];
}

function routingPage({ header, events }: Extract<Recording, { kind: 'routing' }>): string {
  const rows = events.map((event) => {
    const { labels } = header.lanes[event.lane];
    return event.type === 'trial'
      ? [event.trial, labels, code(event.input), code(describeAnswer(event))]
      : ['', labels, '', prose(event.message)];
  });
  const table = markdownTable([['Trial', 'Labels', 'Input', 'Answer'], ...rows]);
  return [`# Backfire: ${prose(header.title)}`, '', prose(describeRouting(header)), '', table, ''].join('\n');
}

export function asMarkdown(recording: Recording): string {
  if (recording.kind === 'routing') return routingPage(recording);
  const { header, events } = recording;
  const lanes = lanesAfter(header, events);
  const parent = header.parent
    ? [`A fork of ${code(header.parent.episode)} after turn ${header.parent.turn}.`, '']
    : [];
  return [
    `# Backfire: ${prose(header.title)}`,
    '',
    `${prose(describeHeader(header))}, revision ${code(header.revision)}`,
    '',
    ...parent,
    ...events
      .filter((event) => event.type === 'task')
      .slice(0, 1)
      .flatMap(({ text }) => [prose(text), '']),
    ...boardBlock(events.find((event) => event.type === 'board')?.board),
    ...lanes.flatMap((lane, index) => laneSection(laneNames(header)[index], lane)),
  ].join('\n');
}
