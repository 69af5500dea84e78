import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Segment } from '../../core/events.ts';
import { inside, Panel } from '../components/panel.tsx';
import type { Area, Ink } from '../draw/cells.ts';
import { safe } from '../draw/text.ts';
import { contextLines } from '../state/context.ts';

/** A line has in its margin the sign of its first piece that has one. */
interface Piece {
  text: string;
  sign?: string;
  ink?: Ink;
}

function Line({ pieces }: { pieces: Piece[] }): ReactElement {
  const signed = pieces.find(({ sign }) => sign);
  return (
    <Box flexShrink={0}>
      <Box width={1} marginRight={1} flexShrink={0}>
        <Text bold {...signed?.ink}>
          {signed?.sign ?? ' '}
        </Text>
      </Box>
      <Text>
        {pieces.map(({ text, ink }, index) => (
          <Text key={index} {...ink}>
            {safe(text)}
          </Text>
        ))}
      </Text>
    </Box>
  );
}

interface ScrolledProps extends Area {
  title: string[];
  lines: Piece[][];
  /** How many lines the view is scrolled up from the end. */
  back: number;
}

export function ScrolledText({ title, lines, back, ...area }: ScrolledProps): ReactElement {
  const { height } = inside(area);
  const end = lines.length - back;
  const isAtStart = back > 0 && end < height;
  const shown = isAtStart ? lines.slice(0, height) : lines.slice(Math.max(0, end - height), end);
  return (
    <Panel title={title} justifyContent={isAtStart ? 'flex-start' : 'flex-end'} {...area}>
      {shown.map((pieces, index) => (
        <Line key={index} pieces={pieces} />
      ))}
    </Panel>
  );
}

const MARKS = {
  added: { sign: '+', ink: { color: 'green' } },
  removed: { sign: '-', ink: { color: 'red' } },
  hidden: { sign: '~', ink: { color: 'cyan' } },
};

interface ContextProps extends Area {
  segments: Segment[];
  turn: number;
  back?: number;
}

export function ContextPanel({ segments, turn, back = 0, ...area }: ContextProps): ReactElement {
  // A segment holds a line or more, so only the last ones can be in view.
  const last = segments.slice(-2 * (area.height + back));
  const lines = contextLines(last.map((segment) => ({ ...segment, ...(segment.mark && MARKS[segment.mark]) })));
  const name = turn > 0 ? `what the model reads at turn ${turn}` : 'what the model reads';
  const hasHidden = segments.some(({ mark }) => mark === 'hidden');
  const marked = segments.some(({ mark }) => mark)
    ? [`${name} (the harness: + added, - removed${hasHidden ? ', ~ hid' : ''})`]
    : [];
  return <ScrolledText title={[...marked, name]} lines={lines} back={back} {...area} />;
}
