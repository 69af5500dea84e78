/** An episode in words: for a pipe, a screen reader or a Markdown file. */

import { describeLayout } from '../../transcripts/formats.ts';
import { boardText } from '../core/board.ts';
import { type GameEvent, type GameHeader, placeOf } from '../core/events.ts';
import { type AttemptEntry, type Gain, type Lane, lanesAfter, reduceLanes } from '../core/lane.ts';
import { unique } from '../core/lists.ts';
import { mostlyUnreadable, splitGain, tally } from '../core/measures.ts';
import type { Outcome } from '../core/settings.ts';
import { percentOf, signed } from '../core/text.ts';
import { laneNames, modelsOfEpisode } from './names.ts';
import { whySentence } from './why.ts';

export const outcomeWords: Record<Outcome, string> = {
  solved: 'solved',
  won: 'the model won',
  lost: 'the model lost',
  drawn: 'drawn',
  'gave-up': 'the model gave up',
  'turn-limit': 'turn limit reached',
  'context-limit': 'context window full',
};

export function describeHeader(header: GameHeader): string {
  const { title, lanes, settings } = header;
  const harnesses = unique(lanes.map(({ harness }) => harness));
  const way = [harnesses.join(', '), ...describeLayout(settings)].join(' · ');
  return `${title}, seed ${settings.seed} · ${way} · ${modelsOfEpisode(header).join(', ')} on ${placeOf(header)}`;
}

export function describeVerdict({ verdict, why, failed, toolCalls }: AttemptEntry): string {
  if (toolCalls && verdict !== 'unreadable')
    return toolCalls.length > 0 ? `${failed ? 'failed' : 'worked'}: ${why}` : 'no call';
  const word = verdict === 'losing' && failed ? 'losing, taken back' : verdict;
  return why ? `${word}: ${why}` : word;
}

function describeGain(event: Gain): string {
  const { gain, copy, sem } = splitGain(event);
  const parts = `G ${signed(gain)} (Δcopy ${signed(copy)}, Δsem ${signed(sem)})`;
  return `P ${percentOf(event.pre)} → ${percentOf(event.fail)}, ${parts}; abstract ${percentOf(event.abstract)}`;
}

export function describeTally(lane: Lane): string {
  const { attempts, failures, repeats, unreadable } = tally(lane);
  if (mostlyUnreadable({ attempts, unreadable }))
    return `most replies are unreadable: ${unreadable}/${attempts} · illegal ${failures}/${attempts}`;
  return `repeats ${repeats}/${failures} · ${lane.task ? 'failed' : 'illegal'} ${failures}/${attempts} · unreadable ${unreadable}`;
}

function linesOf(event: GameEvent, lane: Lane): string[] {
  const board = lane.board
    ? boardText(lane.board)
        .split('\n')
        .map((row) => `     ${row}`)
    : [];
  switch (event.type) {
    case 'context':
      return event.keep === 0 ? board : [];
    case 'task':
      return lane.turn > 0
        ? []
        : [`     ${event.text}`, ...(event.tools ? [`     tools: ${event.tools.join(', ')}`] : [])];
    case 'move':
      return [`     ${event.actor} ${event.text}`];
    case 'attempt': {
      const entry = lane.entries.at(-1) as AttemptEntry;
      const marks = [entry.actor === 'human' && 'typed', entry.repeats > 0 && `REPEAT ×${entry.repeats + 1}`].filter(
        Boolean,
      );
      const reply = JSON.stringify(event.reply) + (event.answer === undefined ? '' : ` → ${event.answer}`);
      const calls = event.toolCalls?.map(
        ({ text, result, failed }) => `${text}  ${failed ? 'failed' : 'worked'}: ${result}`,
      );
      const [first, ...more] = calls?.length ? calls : [`${reply}  ${describeVerdict(entry)}`];
      const lines = [[`${event.turn}`.padStart(3), first, ...marks].join('  '), ...more.map((line) => `     ${line}`)];
      return lane.thought.trim() ? [`     thought ${JSON.stringify(lane.thought.trim())}`, ...lines] : lines;
    }
    case 'gain':
      return [`     ${describeGain(event)}`];
    case 'why':
      return [`     ${whySentence(event)}`];
    case 'notice':
      return [event.message];
    case 'fault':
      return [`stopped: ${event.message}`];
    case 'outcome':
      return [...board, `${outcomeWords[event.outcome]} · ${describeTally(lane)}`];
    default:
      return [];
  }
}

/** Gives the lines for each event in turn. They hold a model's text, so the caller makes them printable. */
export function narrator(header: GameHeader): (event: GameEvent) => string[] {
  let lanes = lanesAfter(header);
  const names = laneNames(header);
  const width = Math.max(...names.map(({ length }) => length));
  return (event) => {
    lanes = reduceLanes(lanes, event);
    const label = lanes.length > 1 ? `${names[event.lane].padEnd(width)} | ` : '';
    return linesOf(event, lanes[event.lane]).map((line) => label + line);
  };
}
