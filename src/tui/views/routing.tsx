import { Box } from 'ink';
import type { ReactElement } from 'react';
import { percentOf } from '../../core/text.ts';
import { totalProbability } from '../../report/choice-odds.ts';
import { type RoutingHeader, rightCount, type Trial } from '../../store/routing-log.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Picture } from '../components/picture.tsx';
import { Bar, Inline, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { Plot, type PlotPoint } from '../draw/plot.ts';
import { firstThatFits, textWidth } from '../draw/text.ts';
import type { RoutingShow } from '../state/show.ts';

/** Trials in the curve's moving average. */
const WINDOW = 6;
const MOST_CHOICES = 4;

function MemoryRow({
  trial: { trial, input, group, choice, right, reward },
  width,
}: {
  trial: Trial;
  width: number;
}): ReactElement {
  return (
    <Inline>
      <Words tone="dim" width={2} right>{`${trial}`}</Words>
      <Words grows>{firstThatFits([input, group ?? input], width - 26)}</Words>
      {choice === null ? (
        <Words tone="warn" bold>
          ? unreadable, not kept
        </Words>
      ) : (
        <>
          <Words bold width={Math.min(12, Math.max(4, textWidth(choice)))}>
            {choice}
          </Words>
          <Words tone={choice === right ? 'good' : 'bad'}>{choice === right ? '✓' : '✗'}</Words>
          <Words tone={reward ? 'accent' : 'dim'}>{`reward ${reward}`}</Words>
        </>
      )}
    </Inline>
  );
}

function Answer({
  last,
  header: { choices },
  width,
}: {
  last: Trial;
  header: RoutingHeader;
  width: number;
}): ReactElement {
  const all = (last.logprobs ?? []).map((logprob, index) => ({ logprob, name: choices[index] ?? '' }));
  const likeliest = all
    .toSorted((a, b) => Number(b.name === last.right) - Number(a.name === last.right) || b.logprob - a.logprob)
    .slice(0, MOST_CHOICES);
  const nameWidth = Math.min(12, Math.max(...choices.map(textWidth)));
  const total = last.logprobs && totalProbability(last.logprobs);
  return (
    <>
      <Inline>
        <Words tone="dim">it wrote</Words>
        <Words bold tone={last.choice === null ? 'warn' : undefined} grows>
          {JSON.stringify(last.reply)}
        </Words>
      </Inline>
      {all
        .filter((each) => likeliest.includes(each))
        .map(({ logprob, name }, index) => (
          <Inline key={index}>
            <Words width={nameWidth}>{name}</Words>
            <Bar share={Math.exp(logprob)} width={width - nameWidth - 13} tone={name === last.right ? 'good' : 'dim'} />
            <Words width={5} right>
              {percentOf(logprob)}
            </Words>
            {name === last.right && <Words tone="good">right</Words>}
          </Inline>
        ))}
      <Words tone={total !== undefined && total < 0.5 ? 'warn' : 'dim'}>
        {total === undefined
          ? 'This model gives no probabilities.'
          : `the ${choices.length} choices hold ${percentOf(Math.log(total))} in all`}
      </Words>
    </>
  );
}

function Curve({ trials, header, ...room }: Area & { trials: Trial[]; header: RoutingHeader }): ReactElement {
  const points = trials.map((_, index): PlotPoint => {
    const recent = trials.slice(Math.max(0, index + 1 - WINDOW), index + 1);
    return [index + 1, rightCount(recent) / recent.length];
  });
  const chance = 1 / header.choices.length;
  const plot = new Plot(room, 1, header.trials);
  plot.guide([1, chance], [header.trials, chance], '╌');
  plot.line(points, { color: 'cyan' });
  for (const point of points.slice(-1)) plot.mark(point, '●', { color: 'cyan' });
  return <Picture rows={plot.picture(['1', `trial (╌ chance, ${Math.round(100 * chance)}%)`, `${header.trials}`])} />;
}

export function RoutingView({ show: { header, playback }, width, height }: Area & { show: RoutingShow }): ReactElement {
  const edge = (index: number): number => Math.round((index * width) / header.lanes.length);
  const answer = MOST_CHOICES + 4;
  const curve = Math.max(8, Math.round(height * 0.36));
  return (
    <Box>
      {header.lanes.map(({ labels }, lane) => {
        const trials = playback.state[lane];
        const own = edge(lane + 1) - edge(lane);
        const memory = { width: own, height: height - answer - curve };
        const room = inside(memory);
        const last = trials.at(-1);
        const recent = trials.slice(-WINDOW);
        return (
          <Box key={lane} flexDirection="column">
            <Panel title={`memory with ${labels} labels`} tone={lane === 0 ? 'good' : 'warn'} {...memory}>
              {trials.slice(-Math.max(1, room.height)).map((trial, index) => (
                <MemoryRow key={index} trial={trial} width={room.width} />
              ))}
            </Panel>
            <Panel
              title={last ? [`its answer for ${last.group ?? last.input}`, 'its answer'] : 'its answer'}
              width={own}
              height={answer}
            >
              {last && <Answer last={last} header={header} width={room.width} />}
            </Panel>
            <Panel title={`right on ${rightCount(recent)} of the last ${recent.length}`} width={own} height={curve}>
              <Curve trials={trials} header={header} width={room.width} height={curve - 2} />
            </Panel>
          </Box>
        );
      })}
    </Box>
  );
}
