/** The last failure: in a sentence first, then as bars, and then as G and its parts. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { stopsRepeats } from '../../arena/catalog.ts';
import { type AttemptEntry, attemptsOf, type Gain, type Lane } from '../../core/lane.ts';
import { splitGain } from '../../core/measures.ts';
import { percentOf, signed } from '../../core/text.ts';
import { changeBetween, explainFailure } from '../../report/explanation.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Bar, Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { firstThatFits, sentencesThatFit, wrappedLines } from '../draw/text.ts';
import { type GameShow, harnessInView, laneInView, lastFailure } from '../state/show.ts';

const CHANGE_TONES = { rise: 'bad', fall: 'good', none: 'warn' } as const;

export const toneOfChange = (before: number, after: number): Tone => CHANGE_TONES[changeBetween(before, after)];

interface ChanceProps {
  label: string;
  logprob: number;
  tone: Tone;
  width: number;
}

const LABEL = 17;

export function Chance({ label, logprob, tone, width }: ChanceProps): ReactElement {
  return (
    <Inline>
      <Words width={LABEL}>{label}</Words>
      <Bar share={Math.exp(logprob)} width={width - LABEL - 7} tone={tone} />
      <Words width={5} right bold>
        {percentOf(logprob)}
      </Words>
    </Inline>
  );
}

export function Chances({ gain, width }: { gain: Gain; width: number }): ReactElement {
  const { pre, fail, abstract, kept } = gain;
  const isPlain = Math.abs(kept - fail) < 1e-3;
  return (
    <>
      <Chance label="before it failed" logprob={pre} tone="dim" width={width} />
      <Chance label="after" logprob={kept} tone={toneOfChange(pre, kept)} width={width} />
      <Chance
        label={isPlain ? 'if only described' : 'if kept as it was'}
        logprob={isPlain ? abstract : fail}
        tone="accent"
        width={width}
      />
    </>
  );
}

export function sentencesOn(show: GameShow, failure: AttemptEntry): string[] {
  const isStillThere = attemptsOf(laneInView(show)).at(-1) === failure;
  return explainFailure(
    failure,
    isStillThere && stopsRepeats(harnessInView(show), show.catalog, show.header.settings.variants),
  );
}

function describeGain(event: Gain, noun: string, width: number): string {
  const { gain, copy, sem } = splitGain(event);
  const parts = `G ${signed(gain)}  Δcopy ${signed(copy)}  Δsem ${signed(sem)}`;
  return firstThatFits([`the ${noun} and its error, in nats: ${parts}`, `${parts} nats`, parts], width);
}

/** A failure's scores come a moment after it. Until then the one before it stays, so that the panel does not flicker. */
export function failureToExplain(lane: Lane): AttemptEntry | undefined {
  const failure = lastFailure(lane);
  const isPending = failure && !failure.gain && lane.entries.at(-1) === failure && lane.turn === failure.turn;
  return (isPending && attemptsOf(lane).findLast(({ gain }) => gain)) || failure;
}

/** The rows that the bars and G take. */
const FIGURES = 4;

export function FailurePanel({ show, ...area }: Area & { show: GameShow }): ReactElement {
  const { width, height } = inside(area);
  const failure = failureToExplain(laneInView(show));
  if (!failure) {
    const sentences = [
      'Nothing has failed yet.',
      'After a failure, this says how likely the model is to do the same again.',
    ];
    return (
      <Panel title="after a failure" {...area}>
        <Sentences sentences={sentences} tone="dim" width={width} height={height} />
      </Panel>
    );
  }
  const { gain, turn } = failure;
  const sentences = sentencesOn(show, failure);
  const backfired = gain && changeBetween(gain.pre, gain.kept) === 'rise';
  const hasRoom = wrappedLines(sentencesThatFit(sentences, width, height), width).length + FIGURES <= height;
  return (
    <Panel
      title={`turn ${turn}: ${backfired ? '▲ the feedback backfired' : 'the last failure'}`}
      tone={backfired ? 'bad' : 'dim'}
      {...area}
    >
      <Sentences sentences={sentences} width={width} height={height} />
      <Box flexGrow={1} />
      {gain && hasRoom && (
        <>
          <Chances gain={gain} width={width} />
          <Words tone="dim">{describeGain(gain, failure.toolCalls ? 'call' : 'move', width)}</Words>
        </>
      )}
    </Panel>
  );
}
