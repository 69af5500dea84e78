import type { ReactElement } from 'react';
import type { AttemptEntry, Entry, Lane } from '../../core/lane.ts';
import { outcomeWords } from '../../report/narration.ts';
import type { Area } from '../draw/block.tsx';
import { badge, bold, dim, fit, type Line, type Span, span, spread, textWidth, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

export function verdictMark({ verdict }: AttemptEntry): Span {
  const marks = {
    legal: span('✓', 'good'),
    losing: bold('!', 'warn'),
    illegal: bold('✗', 'bad'),
    unreadable: bold('?', 'bad'),
  };
  return marks[verdict];
}

export const replyText = ({ answer, reply }: AttemptEntry): string =>
  (answer ?? reply).trim().replace(/<\/answer>$/, '') || '∅';

function attemptLine(entry: AttemptEntry, width: number): Line {
  const { turn, verdict, why, repeats, failed, actor, inherited } = entry;
  const tag = repeats > 0 ? [' ', badge(`REPEAT ×${repeats + 1}`, 'bad')] : [];
  const text = replyText(entry);
  const who = actor === 'human' ? 'typed, ' : inherited ? 'earlier, ' : '';
  const said = verdict === 'losing' ? `losing${failed ? ', taken back' : ''}: ${why}` : (why ?? verdict);
  const reply = fit([bold(text)], Math.min(Math.max(2, textWidth(text)), width - (repeats > 0 ? 20 : 18)));
  return spread(
    [
      dim(`${turn}`.padStart(3)),
      ' ',
      ...reply,
      ' ',
      verdictMark(entry),
      ' ',
      span(who + said, failed ? undefined : 'dim'),
    ],
    tag,
    width,
  );
}

function entryLines(entry: Entry, width: number): Line[] {
  switch (entry.type) {
    case 'attempt':
      return [attemptLine(entry, width)];
    case 'move': {
      const who = { given: 'given', opponent: 'opponent', human: 'you, as opponent' }[entry.actor];
      return [['    ', span(entry.text.padEnd(2), entry.actor === 'given' ? 'model' : 'opponent'), dim(`   ${who}`)]];
    }
    case 'notice':
      return wrapWords(entry.message, width, 'warn');
    case 'fault':
      return wrapWords(`Stopped: ${entry.message}`, width, 'bad');
    case 'outcome':
      return [
        [badge(outcomeWords[entry.outcome], entry.outcome === 'solved' || entry.outcome === 'won' ? 'good' : 'warn')],
      ];
  }
}

export function LogPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const { width, height } = inside(area);
  const lines = lane.entries.slice(-height).flatMap((entry) => entryLines(entry, width));
  return <Panel title="moves" lines={lines.slice(-height)} {...area} />;
}
