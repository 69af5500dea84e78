import type { ReactElement } from 'react';
import { range } from '../../core/lists.ts';
import { type Area, Block } from './block.tsx';
import { bold, fit, type Line, lineWidth, span, type Tone } from './line.ts';

/** The room inside a panel's border and padding. */
export function inside({ width, height }: Area): Area {
  return { width: width - 4, height: height - 2 };
}

interface Props extends Area {
  title: string;
  lines: Line[];
  /** Of the border. */
  tone?: Tone;
}

export function Panel({ title, lines, width, height, tone = 'dim' }: Props): ReactElement {
  const edge = (text: string): Line => [span(text, tone)];
  const label: Line = [' ', bold(title, tone === 'dim' ? undefined : tone), ' '];
  const labelWidth = Math.min(lineWidth(label), width - 2);
  const framed = [
    [...edge('╭'), ...fit(label, labelWidth), ...edge(`${'─'.repeat(width - 2 - labelWidth)}╮`)],
    ...range(height - 2).map((row) => [...edge('│ '), ...fit(lines[row] ?? [], width - 4), ...edge(' │')]),
    edge(`╰${'─'.repeat(width - 2)}╯`),
  ];
  return <Block lines={framed} width={width} height={height} />;
}
