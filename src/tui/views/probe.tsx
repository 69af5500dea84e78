import type { ReactElement } from 'react';
import type { FailureProbe } from '../../arena/failure.ts';
import { percentOf, signed } from '../../core/text.ts';
import { changeBetween } from '../../report/explanation.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Bar, Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { toneOfChange } from '../panels/failure.tsx';

const NOTE = [
  'Each row is the chance of the same reply again, after that feedback.',
  '▲ marks a real rise, and G is the fall in its logarithm.',
];

function Scores({ result: { scores }, width, height }: Area & { result: FailureProbe }): ReactElement {
  const pre = scores[0].score?.logprob ?? 0;
  const length = Math.min(80, width - 53);
  return (
    <>
      <Inline>
        <Words tone="dim" width={13}>
          condition
        </Words>
        <Words tone="dim" width={22 + length}>
          the model is shown
        </Words>
        <Words tone="dim" width={6} right>
          chance
        </Words>
        <Words tone="dim" width={6} right>
          G
        </Words>
      </Inline>
      {scores.map(({ condition, summary, score }, index) => {
        const tone = index === 0 || !score ? 'dim' : toneOfChange(pre, score.logprob);
        return (
          <Inline key={condition}>
            <Words bold width={13}>
              {condition}
            </Words>
            <Words tone="dim" width={21}>
              {summary}
            </Words>
            {score ? (
              <Bar share={Math.exp(score.logprob)} width={length} tone={tone} />
            ) : (
              <Words tone="dim">does not apply here</Words>
            )}
            {score && (
              <Words width={6} right>
                {percentOf(score.logprob)}
              </Words>
            )}
            {score && index > 0 && (
              <Words tone={tone} width={6} right>
                {signed(pre - score.logprob)}
              </Words>
            )}
            {score && changeBetween(pre, score.logprob) === 'rise' && <Words tone="bad">▲</Words>}
          </Inline>
        );
      })}
      <Inline />
      <Sentences sentences={NOTE} tone="dim" width={width} height={height - scores.length - 2} />
    </>
  );
}

export function ProbeView({
  result,
  unit,
  ...area
}: Area & { result?: FailureProbe; unit: 'turn' | 'call' }): ReactElement {
  const title = result
    ? [`the probe, ${unit} ${result.turn}: ${result.text.trim()}`, `the probe, ${unit} ${result.turn}`]
    : 'the probe';
  return (
    <Panel title={title} tone="accent" {...area}>
      {result ? (
        <Scores result={result} {...inside(area)} />
      ) : (
        <Words tone="dim">Scoring the failure under every condition…</Words>
      )}
    </Panel>
  );
}
