import type { ReactElement } from 'react';
import type { Segment } from '../../core/events.ts';
import type { Area } from '../draw/block.tsx';
import { type Line, type Span, span, wrapExactly } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

const TONES = { added: 'good', removed: 'bad' } as const;

/** What a harness removed is no part of the context, so it waits for the end of a line and stands on its own. */
function spansOf(segments: Segment[]): Span[] {
  const spans: Span[] = [];
  let removed: Span[] = [];
  for (const { text, mark } of segments) {
    if (mark === 'removed') {
      removed.push(span(`${text}\n`, TONES.removed));
      continue;
    }
    const cut = removed.length > 0 ? text.indexOf('\n') + 1 : 0;
    const tone = mark && TONES[mark];
    spans.push(span(text.slice(0, cut), tone), ...(cut > 0 ? removed : []), span(text.slice(cut), tone));
    if (cut > 0) removed = [];
  }
  return [...spans, ...(removed.length > 0 ? [span('\n'), ...removed] : [])];
}

/** The last lines of the context, `needed` or more of them unless it is shorter. Only those are laid out. */
function contextLines(segments: Segment[], width: number, needed: number): Line[] {
  let lines: Line[] = [];
  for (let count = 16; lines.length <= needed && count < 4 * Math.max(16, segments.length); count *= 4) {
    lines = wrapExactly(spansOf(segments.slice(-count)), width - 2);
  }
  return lines.map((line) => {
    const tone = (line as Span[]).find((part) => part.tone && part.text)?.tone;
    return [span(tone === TONES.added ? '+ ' : tone === TONES.removed ? '- ' : '  ', tone, { bold: true }), ...line];
  });
}

interface Props extends Area {
  segments: Segment[];
  turn: number;
  /** How far the view is scrolled up from the end. It is cut to what there is. */
  scroll?: { back: number };
}

export function ContextPanel({ segments, turn, scroll = { back: 0 }, ...area }: Props): ReactElement {
  const { width, height } = inside(area);
  const lines = contextLines(segments, width, height + scroll.back);
  scroll.back = Math.max(0, Math.min(scroll.back, lines.length - height));
  const marked = segments.some(({ mark }) => mark);
  const title = `exact context of turn ${turn}${marked ? ' (against verbatim: + added, - removed)' : ''}`;
  const end = lines.length - scroll.back;
  return (
    <Panel title={turn > 0 ? title : 'exact context'} lines={lines.slice(Math.max(0, end - height), end)} {...area} />
  );
}
