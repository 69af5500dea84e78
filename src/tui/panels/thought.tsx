import type { ReactElement } from 'react';
import type { Lane } from '../../core/lane.ts';
import type { Area } from '../draw/block.tsx';
import { type Line, type Tone, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

/** Only the end of a long text is wrapped, since only that is seen. */
function lastLines(text: string, { width, height }: Area, tone?: Tone): Line[] {
  const paragraphs = text.slice(-2 * width * height).split('\n');
  return paragraphs.filter((each) => each.trim()).flatMap((each) => wrapWords(each, width, tone));
}

/** The model's reasoning: its thought, and then its reply as it reads. */
export function ThoughtPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const room = inside(area);
  const reply = lane.tokens.map(({ text, end }) => (end ? '' : text)).join('');
  const lines = [...lastLines(lane.thought, room, 'dim'), ...lastLines(reply, room, 'model')];
  let title = 'reply';
  if (lane.thought.trim()) title = lane.thinking ? 'thinking' : 'thought (kept out of the context), then the reply';
  return <Panel title={title} tone={lane.streaming ? 'accent' : 'dim'} lines={lines.slice(-room.height)} {...area} />;
}
