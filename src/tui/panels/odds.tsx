import type { ReactElement } from 'react';
import type { MoveOdds } from '../../core/events.ts';
import type { Lane } from '../../core/lane.ts';
import { sum } from '../../core/lists.ts';
import { percentOf } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { bar, bold, dim, fit, type Line, type Span, span, textWidth, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

function standing({ verdict, failed }: MoveOdds): Span {
  if (failed) return bold('✗ failed', 'bad');
  return verdict === 'legal'
    ? span('✓ legal', 'good')
    : verdict === 'losing'
      ? span('! losing', 'warn')
      : dim('illegal');
}

const total = (moves: MoveOdds[]): string => percentOf(Math.log(sum(moves.map(({ logprob }) => Math.exp(logprob)))));

function oddsLines(odds: MoveOdds[], { width, height }: Area): Line[] {
  const spelled = Math.max(...odds.map(({ text }) => textWidth(text))) <= width - 22;
  const nameOf = (move: MoveOdds): string => (spelled ? move.text : move.move);
  const nameWidth = Math.min(width - 16, Math.max(...odds.map((move) => textWidth(nameOf(move)))));
  const likeliest = odds.toSorted((a, b) => b.logprob - a.logprob).slice(0, height - 1);
  const rows = likeliest.map((move): Line => {
    const mark = standing(move);
    const length = bar(Math.exp(move.logprob), width - nameWidth - 15);
    return [
      ...fit([bold(nameOf(move))], nameWidth),
      ' ',
      span(length, mark.tone),
      percentOf(move.logprob).padStart(5),
      ' ',
      mark,
    ];
  });
  const legal = odds.filter(({ verdict }) => verdict !== 'illegal');
  const gap: Line[] = Array(Math.max(0, height - 1 - rows.length)).fill([]);
  return [...rows, ...gap, [dim('any legal move '), total(legal)]];
}

export function OddsPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const room = inside(area);
  const waiting = lane.turn > 1 || lane.tokens.length > 0 ? 'This episode has no probabilities for moves.' : '';
  const lines = lane.odds?.length ? oddsLines(lane.odds, room) : wrapWords(waiting, room.width, 'dim');
  return <Panel title={lane.odds && !lane.oddsFitBoard ? 'before that move' : 'next move'} lines={lines} {...area} />;
}
