import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { MoveOdds } from '../../core/events.ts';
import type { Lane } from '../../core/lane.ts';
import { sum } from '../../core/lists.ts';
import { percentOf } from '../../core/text.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Bar, Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { textWidth } from '../draw/text.ts';

function standingOf({ verdict, failed }: MoveOdds): { word: string; tone: Tone } {
  if (failed) return { word: 'failed', tone: 'bad' };
  if (verdict === 'legal') return { word: 'legal', tone: 'good' };
  return verdict === 'losing' ? { word: 'losing', tone: 'warn' } : { word: 'illegal', tone: 'dim' };
}

export function Odds({ odds, width, height }: Area & { odds: MoveOdds[] }): ReactElement {
  const isSpelled = Math.max(...odds.map(({ text }) => textWidth(text))) <= width - 22;
  const nameOf = (move: MoveOdds): string => (isSpelled ? move.text : move.move);
  const nameWidth = Math.min(width - 16, Math.max(...odds.map((move) => textWidth(nameOf(move)))));
  const likeliest = odds.toSorted((a, b) => b.logprob - a.logprob).slice(0, height - 1);
  const legal = odds.filter(({ verdict }) => verdict !== 'illegal');
  return (
    <>
      {likeliest.map((move, index) => {
        const { word, tone } = standingOf(move);
        return (
          <Inline key={index}>
            <Words bold width={nameWidth}>
              {nameOf(move)}
            </Words>
            <Bar share={Math.exp(move.logprob)} width={width - nameWidth - 15} tone={tone} />
            <Words width={5} right>
              {percentOf(move.logprob)}
            </Words>
            <Words tone={tone}>{word}</Words>
          </Inline>
        );
      })}
      <Box flexGrow={1} />
      <Inline>
        <Words tone="dim">any legal move</Words>
        <Words>{percentOf(Math.log(sum(legal.map(({ logprob }) => Math.exp(logprob)))))}</Words>
      </Inline>
    </>
  );
}

export function OddsPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  const room = inside(area);
  const hasBegun = lane.tokens.length > 0;
  return (
    <Panel title={lane.odds && !lane.oddsFitBoard ? 'before that move' : 'next move'} {...area}>
      {lane.odds?.length ? (
        <Odds odds={lane.odds} {...room} />
      ) : (
        <Sentences sentences={hasBegun ? ['This episode has no probabilities for moves.'] : []} tone="dim" {...room} />
      )}
    </Panel>
  );
}
