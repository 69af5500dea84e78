import type { ReactElement } from 'react';
import type { Token } from '../../core/events.ts';
import type { Lane } from '../../core/lane.ts';
import { percentOf } from '../../core/text.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { asManyAsFit, textWidth } from '../draw/text.ts';

/** An end-of-turn token has a long name, and a space is easy to miss. */
function tokenText(text: string): string {
  return /^<.*(end|eo[st]|\/s).*>$/.test(text) ? '<end>' : text.replaceAll(' ', '␣') || '∅';
}

function TokenRow({ token, nameWidth, width }: { token: Token; nameWidth: number; width: number }): ReactElement {
  const { text, logprob, alternatives, end } = token;
  const all = alternatives.map(({ refused, ...rival }) => ({
    name: `${refused ? '✗' : ''}${tokenText(rival.text)}`,
    percent: percentOf(rival.logprob),
    refused,
  }));
  const rivals = asManyAsFit(all, ({ name, percent }) => textWidth(name) + percent.length + 3, width - nameWidth - 6);
  return (
    <Inline>
      <Words width={nameWidth} tone={end ? 'dim' : 'accent'} bold={!end}>
        {end ? '<end>' : tokenText(text)}
      </Words>
      <Words width={5} right>
        {logprob === undefined ? '' : percentOf(logprob)}
      </Words>
      {rivals.map(({ name, percent, refused }, index) => (
        <Inline key={index} paddingLeft={1}>
          <Words tone={refused ? 'bad' : undefined}>{name}</Words>
          <Words tone="dim">{percent}</Words>
        </Inline>
      ))}
    </Inline>
  );
}

export function ReplyPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const { width, height } = inside(area);
  const tokens = lane.tokens.slice(-height);
  const nameWidth = Math.min(12, Math.max(5, ...tokens.map(({ text }) => textWidth(tokenText(text)))));
  const refused = tokens.some(({ alternatives }) => alternatives.some((other) => other.refused));
  const name = lane.streaming ? 'writing' : 'last reply';
  const title = [`${name}: ${refused ? '✗ was refused' : 'tokens and their rivals'}`, `${name}: tokens`, name];
  return (
    <Panel title={title} tone={lane.streaming ? 'accent' : 'dim'} {...area}>
      {tokens.map((token, index) => (
        <TokenRow key={index} token={token} nameWidth={nameWidth} width={width} />
      ))}
    </Panel>
  );
}
