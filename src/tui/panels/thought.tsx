import type { ReactElement } from 'react';
import type { Lane } from '../../core/lane.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { wrappedLines } from '../draw/text.ts';

/** Ink would keep every stage of a growing paragraph, so it is given lines, of which only the last one changes. */
function lastLines(text: string, { width, height }: Area, tone: Tone): { text: string; tone: Tone }[] {
  const paragraphs = text.split('\n').filter((each) => each.trim());
  const lines = paragraphs.slice(-height).flatMap((each) => wrappedLines(each, width));
  return lines.map((line) => ({ text: line.trim(), tone }));
}

/** The model's reasoning: its thought, and then its reply as it reads. */
export function ThoughtPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const room = inside(area);
  const reply = lane.tokens.map(({ text, end }) => (end ? '' : text)).join('');
  const lines = [...lastLines(lane.thought, room, 'dim'), ...lastLines(reply, room, 'accent')].slice(-room.height);
  let title = ['reply'];
  if (lane.thought.trim())
    title = lane.thinking
      ? ['thinking']
      : ['thought (kept out of the context), then the reply', 'thought, then the reply'];
  return (
    <Panel title={title} tone={lane.streaming ? 'accent' : 'dim'} {...area}>
      {lines.map(({ text, tone }, index) => (
        <Words key={index} tone={tone} width={room.width}>
          {text}
        </Words>
      ))}
    </Panel>
  );
}
