import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Segment } from '../../core/events.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { safe } from '../draw/text.ts';
import { contextLines } from '../state/context.ts';

const MARKS = {
  added: { sign: '+', tone: 'good', color: 'green' },
  removed: { sign: '-', tone: 'bad', color: 'red' },
  hidden: { sign: '~', tone: 'accent', color: 'cyan' },
} as const;

function ContextLine({ pieces }: { pieces: Segment[] }): ReactElement {
  const mark = pieces.find((piece) => piece.mark)?.mark;
  return (
    <Box flexShrink={0}>
      <Words width={2} bold tone={mark && MARKS[mark].tone}>
        {mark ? MARKS[mark].sign : ' '}
      </Words>
      <Text>
        {pieces.map((piece, index) => (
          <Text key={index} color={piece.mark && MARKS[piece.mark].color}>
            {safe(piece.text)}
          </Text>
        ))}
      </Text>
    </Box>
  );
}

interface ContextProps extends Area {
  segments: Segment[];
  turn: number;
  /** How many lines the view is scrolled up from the end. */
  back?: number;
}

export function ContextPanel({ segments, turn, back = 0, ...area }: ContextProps): ReactElement {
  const { height } = inside(area);
  // A segment holds a line or more, so only the last ones can be in view.
  const lines = contextLines(segments.slice(-2 * (height + back + 1)));
  const end = lines.length - back;
  const isAtStart = back > 0 && end < height;
  const shown = isAtStart ? lines.slice(0, height) : lines.slice(Math.max(0, end - height), end);
  const name = turn > 0 ? `exact context of turn ${turn}` : 'exact context';
  const hasHidden = segments.some(({ mark }) => mark === 'hidden');
  const marked = segments.some(({ mark }) => mark)
    ? [`${name} (against verbatim: + added, - removed${hasHidden ? ', ~ unseen' : ''})`]
    : [];
  return (
    <Panel title={[...marked, name]} justifyContent={isAtStart ? 'flex-start' : 'flex-end'} {...area}>
      {shown.map((pieces, index) => (
        <ContextLine key={index} pieces={pieces} />
      ))}
    </Panel>
  );
}
