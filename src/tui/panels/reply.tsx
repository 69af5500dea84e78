import type { ReactElement } from 'react';
import type { Token } from '../../core/events.ts';
import type { Lane } from '../../core/lane.ts';
import { percentOf } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { bold, dim, fit, type Line, lineWidth, span, textWidth } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

/** An end-of-turn token has a long name, and a space is easy to miss. */
function tokenText(text: string): string {
  return /^<.*(end|eo[st]|\/s).*>$/.test(text) ? '<end>' : text.replaceAll(' ', '␣') || '∅';
}

function tokenLine({ text, logprob, alternatives, end }: Token, nameWidth: number, width: number): Line {
  const line: Line = [
    ...fit([end ? dim('<end>') : bold(tokenText(text), 'model')], nameWidth),
    logprob === undefined ? '' : `${percentOf(logprob).padStart(6)} `,
  ];
  for (const other of alternatives) {
    const name = `${other.refused ? '✗' : ''}${tokenText(other.text)}`;
    const shown: Line = [' ', span(name, other.refused ? 'bad' : undefined), dim(` ${percentOf(other.logprob)}`)];
    if (lineWidth([...line, ...shown]) > width) break;
    line.push(...shown);
  }
  return line;
}

export function ReplyPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const { width, height } = inside(area);
  const tokens = lane.tokens.slice(-height);
  const nameWidth = Math.min(12, Math.max(5, ...tokens.map(({ text }) => textWidth(tokenText(text)))));
  const refused = tokens.some(({ alternatives }) => alternatives.some((other) => other.refused));
  const title = `${lane.streaming ? 'writing' : 'last reply'}: ${refused ? '✗ = refused' : 'tokens, rivals'}`;
  return (
    <Panel
      title={title}
      tone={lane.streaming ? 'accent' : 'dim'}
      lines={tokens.map((token) => tokenLine(token, nameWidth, width))}
      {...area}
    />
  );
}
