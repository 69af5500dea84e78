import type { ReactElement } from 'react';
import { range } from '../../core/lists.ts';
import { type RoutingHeader, rightCount, type Trial, totalProbability } from '../../core/routing.ts';
import { percentOf } from '../../core/text.ts';
import type { Area } from '../draw/block.tsx';
import { Box } from '../draw/ink.ts';
import { bar, bold, dim, fit, type Line, span, spread, textWidth, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';
import type { RoutingShow } from '../state/routing-show.ts';

/** Trials in the curve's moving average. */
const WINDOW = 6;
const MOST_CHOICES = 4;

function memoryLine({ trial, input, group, choice, right, reward }: Trial, width: number): Line {
  const answer =
    choice === null
      ? [bold(' ? unreadable, not kept', 'warn')]
      : [
          ' ',
          ...fit([bold(choice)], Math.min(12, Math.max(4, textWidth(choice)))),
          choice === right ? span(' ✓', 'good') : bold(' ✗', 'bad'),
          dim(' reward '),
          bold(`${reward}`, reward ? 'accent' : undefined),
        ];
  return spread([dim(`${trial}`.padStart(2)), ' ', width < 64 && group ? group : input], answer, width);
}

function oddsLines(last: Trial | undefined, { choices }: RoutingHeader, width: number): Line[] {
  if (!last?.logprobs)
    return wrapWords(last ? `It wrote "${last.reply}". This model gives no exact probabilities.` : '', width, 'dim');
  const all = last.logprobs.map((logprob, index) => ({ logprob, name: choices[index] ?? '' }));
  const likeliest = all
    .toSorted((a, b) => Number(b.name === last.right) - Number(a.name === last.right) || b.logprob - a.logprob)
    .slice(0, MOST_CHOICES);
  const nameWidth = Math.min(12, Math.max(...choices.map(textWidth)));
  const bars = all
    .filter((each) => likeliest.includes(each))
    .map(
      ({ logprob, name }): Line => [
        ...fit([name], nameWidth),
        ' ',
        span(bar(Math.exp(logprob), width - nameWidth - 15), name === last.right ? 'good' : 'dim'),
        percentOf(logprob).padStart(6),
        name === last.right ? span(' ✓ right', 'good') : '',
      ],
    );
  const total = totalProbability(last.logprobs);
  return [
    ...bars,
    [span(`the ${choices.length} choices hold ${percentOf(Math.log(total))} in all`, total < 0.5 ? 'warn' : 'dim')],
    [dim('it wrote '), span(JSON.stringify(last.reply), last.choice === null ? 'warn' : undefined)],
  ];
}

/** Columns that rise with the accuracy over the last few trials. */
function curveLines(trials: Trial[], total: number, { width, height }: Area): Line[] {
  const each = Math.max(1, Math.floor((width - 5) / total));
  const levels = trials.map(
    (_, index) => rightCount(trials.slice(Math.max(0, index + 1 - WINDOW), index + 1)) / Math.min(WINDOW, index + 1),
  );
  return range(height).map((row) => {
    const block = (level: number): string =>
      ' ▁▂▃▄▅▆▇█'[
        Math.max(row === height - 1 ? 1 : 0, Math.min(8, Math.round(8 * (level * height - (height - 1 - row)))))
      ];
    return [
      dim(`${row === 0 ? '100' : row === height - 1 ? '0' : ''}`.padStart(3)),
      dim(' │'),
      span(levels.map((level) => block(level).repeat(each)).join(''), 'accent'),
    ];
  });
}

export function RoutingView({ show: { header, player }, width, height }: Area & { show: RoutingShow }): ReactElement {
  const edge = (index: number): number => Math.round((index * width) / header.lanes.length);
  const [odds, curve] = [MOST_CHOICES + 4, Math.max(5, Math.round(height * 0.27))];
  return (
    <Box>
      {header.lanes.map(({ labels }, lane) => {
        const trials = player.state[lane];
        const area = { width: edge(lane + 1) - edge(lane), height: height - odds - curve };
        const room = inside(area);
        const last = trials.at(-1);
        const recent = trials.slice(-WINDOW);
        return (
          <Box key={labels} flexDirection="column">
            <Panel
              title={`memory with ${labels} labels`}
              tone={lane === 0 ? 'good' : 'warn'}
              lines={trials.slice(-room.height).map((trial) => memoryLine(trial, room.width))}
              {...area}
            />
            <Panel
              title={last ? `P(choice) for ${last.group ?? last.input}` : 'P(choice)'}
              lines={oddsLines(last, header, room.width)}
              width={area.width}
              height={odds}
            />
            <Panel
              title={`right on ${rightCount(recent)} of the last ${recent.length}`}
              lines={curveLines(trials, header.trials, { width: room.width, height: curve - 2 })}
              width={area.width}
              height={curve}
            />
          </Box>
        );
      })}
    </Box>
  );
}
