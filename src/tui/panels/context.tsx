import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Segment } from '../../core/events.ts';
import { inside, Panel } from '../components/panel.tsx';
import type { Area, Ink } from '../draw/cells.ts';
import { contextRows } from '../state/context.ts';

/** A row has in its margin the sign of its first piece that has one. */
interface Piece extends Segment {
  sign?: string;
  ink?: Ink;
}

function Row({ pieces }: { pieces: Piece[] }): ReactElement {
  const signed = pieces.find(({ sign }) => sign);
  return (
    <Box height={1} flexShrink={0}>
      <Box width={1} marginRight={1} flexShrink={0}>
        <Text bold {...signed?.ink}>
          {signed?.sign ?? ' '}
        </Text>
      </Box>
      <Text wrap="truncate-end">
        {pieces.map(({ text, ink }, index) => (
          <Text key={index} {...ink}>
            {text}
          </Text>
        ))}
      </Text>
    </Box>
  );
}

interface ScrolledProps extends Area {
  title: string[];
  text: Piece[];
  /** How many rows the view is scrolled up from the end. */
  back: number;
}

export function ScrolledText({ title, text, back, ...area }: ScrolledProps): ReactElement {
  const { height } = inside(area);
  const rows = contextRows(text, area.width);
  const first = Math.max(0, rows.length - back - height);
  const shown = rows.slice(first, first + height);
  return (
    <Panel title={title} {...area}>
      {shown.map((pieces, index) => (
        <Row key={index} pieces={pieces} />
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
  const text = last.map((segment) => ({ ...segment, ...(segment.mark && MARKS[segment.mark]) }));
  const name = turn > 0 ? `what the model reads at turn ${turn}` : 'what the model reads';
  const hasHidden = segments.some(({ mark }) => mark === 'hidden');
  const marked = segments.some(({ mark }) => mark)
    ? [`${name} (the harness: + added, - removed${hasHidden ? ', ~ hid' : ''})`]
    : [];
  return <ScrolledText title={[...marked, name]} text={text} back={back} {...area} />;
}
