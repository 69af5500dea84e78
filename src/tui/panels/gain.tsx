import type { ReactElement } from 'react';
import { attemptsOf, type Gain, type Lane } from '../../core/lane.ts';
import { splitGain } from '../../core/measures.ts';
import { percentOf, signed } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { badge, bar, bold, dim, type Line, span, sparkline, type Tone, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

/** Changes smaller than this, in nats, get no verdict. */
const NEGLIGIBLE = 0.005;

function gainBadge(gain: number): Line {
  if (Math.abs(gain) < NEGLIGIBLE) return [dim('no change')];
  return [gain < 0 ? badge('▲ BACKFIRED', 'bad') : span('▼ less likely', 'good')];
}

function gainLines(event: Gain, history: Gain[], harness: string, { width, height }: Area): Line[] {
  const { gain, copy, sem } = splitGain(event);
  const row = (label: string, logprob: number, tone: Tone): Line => [
    label.padEnd(9),
    span(bar(Math.exp(logprob), width - 15), tone),
    percentOf(logprob).padStart(6),
  ];
  const number = (label: string, value: number): Line => [label.padEnd(6), bold(signed(value).padStart(6)), ' '];
  const shares = [history[0].pre, ...history.map(({ kept }) => kept)].map(Math.exp);
  const roomy = height > 12;
  const gap: Line[] = roomy ? [[]] : [];
  return [
    row('before', event.pre, 'dim'),
    row('after', event.fail, gain < 0 ? 'bad' : 'good'),
    row('abstract', event.abstract, 'accent'),
    ...(harness === 'verbatim' ? [] : [row('as kept', event.kept, 'warn')]),
    [],
    [...number('G', gain), ...gainBadge(gain)],
    [...number('Δcopy', copy), dim('the string')],
    [...number('Δsem', sem), dim('the verdict')],
    ...gap,
    ...(harness === 'verbatim' && !roomy ? [[]] : []),
    [],
    [dim('over attempts '), span(sparkline(shares.slice(-Math.max(1, width - 14))), 'warn')],
    ...gap,
    ...(roomy ? wrapWords(EXPLANATION, width, 'dim') : []),
  ];
}

const EXPLANATION =
  'The chance of the same reply: before it failed, after the move and its error, and had the record been abstract. ' +
  'In nats, −G = Δcopy + Δsem.';

export function GainPanel({ lane, harness, ...area }: Area & { lane: Lane; harness: string }): ReactElement {
  const room = inside(area);
  const attempts = attemptsOf(lane);
  const gains = attempts.flatMap(({ gain }) => gain ?? []);
  const last = gains.at(-1);
  if (!last) {
    const text =
      attempts.filter(({ failed, inherited }) => failed && !inherited).length > 1
        ? 'This episode has no scores for its failures.'
        : 'Once a move fails, this shows whether its record made the same move more likely.';
    return <Panel title="after a failure" lines={wrapWords(text, room.width, 'dim')} {...area} />;
  }
  const history = gains.filter(({ text }) => text === last.text);
  const fresh = attempts.at(-1)?.failed;
  return (
    <Panel
      title={`turn ${last.turn} failed: P(${last.text.trim()})`}
      tone={fresh && splitGain(last).gain <= -NEGLIGIBLE ? 'bad' : 'dim'}
      lines={gainLines(last, history, harness, room)}
      {...area}
    />
  );
}
