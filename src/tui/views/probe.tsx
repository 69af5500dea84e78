import type { ReactElement } from 'react';
import type { FailureProbe } from '../../arena/failure.ts';
import { percentOf, signed } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { bar, bold, dim, fit, type Line, span, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';

const NOTE = 'The chance of the same reply after each record. G is in nats; ▲ marks a record that made it more likely.';

function probeLines({ scores }: FailureProbe, width: number): Line[] {
  const pre = scores[0].score?.logprob ?? 0;
  const length = width - 52;
  const rows = scores.map(({ condition, summary, score }): Line => {
    const label = [...fit([bold(condition)], 14), ...fit([dim(summary)], 22)];
    if (!score) return [...label, dim('does not apply here')];
    const gain = pre - score.logprob;
    const tone = condition === 'pre' ? 'dim' : gain < 0 ? 'bad' : 'good';
    const change = condition === 'pre' ? '' : `${signed(gain).padStart(8)} ${gain < 0 ? '▲' : ' '}`;
    return [
      ...label,
      span(bar(Math.exp(score.logprob), length), tone),
      percentOf(score.logprob).padStart(6),
      span(change, tone),
    ];
  });
  const heading = [dim(`${'condition'.padEnd(14)}${'record'.padEnd(22 + length)}${'P'.padStart(6)}${'G'.padStart(8)}`)];
  return [heading, ...rows, [], ...wrapWords(NOTE, width, 'dim')];
}

export function ProbeView({ result, ...area }: Area & { result?: FailureProbe }): ReactElement {
  const title = result ? `the probe, turn ${result.turn}: P(${result.text.trim()})` : 'the probe';
  const lines = result
    ? probeLines(result, inside(area).width)
    : [[dim('Scoring the failed move under every condition…')]];
  return <Panel title={title} tone="accent" lines={lines} {...area} />;
}
