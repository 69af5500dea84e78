/** A batch command at work: each part's progress, and the main estimate with its interval closing in. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { range } from '../../core/lists.ts';
import type { Headline } from '../../experiments/headline.ts';
import { duration } from '../../report/progress.ts';
import { estimateInWords } from '../../report/table.ts';
import { Picture } from '../components/picture.tsx';
import { Bar, Inline, Paragraph, Words } from '../components/words.tsx';
import { joined, type Stroke } from '../draw/cells.ts';
import { textWidth } from '../draw/text.ts';
import type { BatchState, PartProgress } from './state.ts';

const MARKS = {
  waiting: { mark: '·', tone: 'dim' },
  running: { mark: '►', tone: 'accent' },
  done: { mark: '✓', tone: 'good' },
  stopped: { mark: '✗', tone: 'bad' },
} as const;

function describe({ status, done, total, seconds, unit }: PartProgress): string {
  if (status !== 'running') return status;
  if (total === 0) return 'starting';
  return `${done} of ${total} ${unit}${done > 0 ? `, ${duration(((total - done) * seconds) / done)} left` : ''}`;
}

const PROGRESS_WIDTH = 36;

function PartRow({ part, nameWidth, width }: { part: PartProgress; nameWidth: number; width: number }): ReactElement {
  const { mark, tone } = MARKS[part.status];
  const length = Math.min(40, width - nameWidth - PROGRESS_WIDTH - 4);
  return (
    <>
      <Inline>
        <Words tone={tone}>{mark}</Words>
        <Words bold={part.status === 'running'} width={nameWidth}>
          {part.name}
        </Words>
        {length > 4 && (
          <Bar share={part.status === 'done' ? 1 : part.done / (part.total || 1)} width={length} tone={tone} />
        )}
        <Words tone={part.status === 'running' ? undefined : 'dim'} grows>
          {describe(part)}
        </Words>
      </Inline>
      {part.round && (
        <Box paddingLeft={2}>
          <Paragraph tone="dim">{part.round}</Paragraph>
        </Box>
      )}
    </>
  );
}

const COUNT_WIDTH = 9;
const FIGURE_WIDTH = 36;

/** All rows share one scale, which holds zero and the last three intervals. The earlier ones may run off it. */
function Intervals({ headlines, width }: { headlines: Headline[]; width: number }): ReactElement {
  const ends = headlines
    .slice(-3)
    .flatMap(({ estimate }) => (estimate.method === 'none' ? [estimate.mean] : [estimate.low, estimate.high]));
  const least = Math.min(0, ...ends);
  const most = Math.max(0, ...ends);
  const length = Math.max(0, Math.min(60, width - COUNT_WIDTH - FIGURE_WIDTH - 2));
  const placeOf = (value: number): number => Math.round(((value - least) / (most - least || 1)) * (length - 1));
  return (
    <>
      {headlines.map(({ estimate, unit }, index) => {
        const isLatest = index === headlines.length - 1;
        const color = isLatest ? 'cyan' : 'gray';
        const line = range(length).map((cell): Stroke => {
          if (cell === placeOf(estimate.mean)) return { text: '●', color };
          if (cell === placeOf(0)) return { text: '│', color: 'gray' };
          const isInside =
            estimate.method !== 'none' && cell >= placeOf(estimate.low) && cell <= placeOf(estimate.high);
          return { text: isInside ? '━' : ' ', color };
        });
        return (
          <Inline key={index}>
            <Words tone="dim" width={COUNT_WIDTH} right>{`n = ${estimate.n}`}</Words>
            <Picture rows={[joined(line)]} />
            <Words bold={isLatest} tone={isLatest ? undefined : 'dim'} grows>
              {estimateInWords(estimate, unit)}
            </Words>
          </Inline>
        );
      })}
    </>
  );
}

/** The rows that are not parts: the frame, a round, an activity, and the estimate. */
const OTHER_ROWS = 13;

export function BatchView({
  state,
  columns,
  rows,
}: {
  state: BatchState;
  columns: number;
  rows: number;
}): ReactElement {
  const { parts, activity, headlines } = state;
  const outer = Math.min(columns, 120);
  const width = outer - 4;
  const count = Math.max(1, rows - OTHER_ROWS);
  const current = Math.max(
    0,
    parts.findLastIndex(({ status }) => status !== 'waiting'),
  );
  const first = Math.max(0, Math.min(current - 1, parts.length - count));
  const nameWidth = Math.min(Math.round(width / 2), Math.max(...parts.map(({ name }) => textWidth(name))));
  const finished = parts.filter(({ status }) => status === 'done').length;
  return (
    <Box flexDirection="column" width={outer} borderStyle="round" borderColor="gray" paddingX={1}>
      {parts.slice(first, first + count).map((part, index) => (
        <PartRow key={index} part={part} nameWidth={nameWidth} width={width} />
      ))}
      {parts.length > count && <Words tone="dim">{`${finished} of ${parts.length} parts are done`}</Words>}
      {activity && (
        <Words tone="dim" width={width}>
          {activity}
        </Words>
      )}
      {headlines.length > 0 && (
        <Box flexDirection="column" marginTop={1}>
          <Paragraph>{`So far: ${headlines[0].label}, with its 95% interval. │ is zero.`}</Paragraph>
          <Intervals headlines={headlines} width={width} />
        </Box>
      )}
    </Box>
  );
}
