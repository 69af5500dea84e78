import { Box } from 'ink';
import { memo, type ReactElement, useContext } from 'react';
import type { Board } from '../../core/board.ts';
import type { Lane } from '../../core/lane.ts';
import { sum } from '../../core/lists.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Picture } from '../components/picture.tsx';
import { Inline, Words } from '../components/words.tsx';
import { boardSize, drawBoard, glyphOf, inkOf, markedBoardOf } from '../draw/board.ts';
import type { Area } from '../draw/cells.ts';
import { LookContext } from '../draw/look.ts';
import { surfaceOf } from '../draw/surfaces.ts';
import { textWidth } from '../draw/text.ts';
import { TaskPanel } from './task.tsx';

const NARROWEST = 30;

/** The legend has the panel's last row. */
function roomIn(area: Area): Area {
  return { width: inside(area).width, height: inside(area).height - 1 };
}

/** The width of the panel that shows a board as large as `most` allows. */
export function boardPanelWidth(board: Board | undefined, most: Area): number {
  return Math.min(most.width, Math.max(NARROWEST, board ? boardSize(board, roomIn(most)).width + 4 : 0));
}

export const BoardPicture = memo(function BoardPicture({ lane, ...room }: Area & { lane: Lane }): ReactElement {
  const position = markedBoardOf(lane);
  const look = useContext(LookContext);
  return (
    <Box {...room} justifyContent="center" alignItems="center" flexShrink={0}>
      {position && <Picture rows={drawBoard(position, room, look)} />}
    </Box>
  );
});

function Legend({ board, width }: { board: Board; width: number }): ReactElement | null {
  const look = useContext(LookContext);
  const style = { board, surface: surfaceOf(board, look), look };
  const named = Object.entries(board.pieces).flatMap(([symbol, { name }]) => (name ? [{ symbol, name }] : []));
  if (sum(named.map(({ name }) => textWidth(name) + 3)) > width + 1) return null;
  return (
    <Inline justifyContent="center">
      {named.map(({ symbol, name }) => (
        <Inline key={symbol}>
          <Picture rows={[[{ text: glyphOf(board, symbol, look), ...inkOf(style, symbol) }]]} />
          <Words tone="dim">{name}</Words>
        </Inline>
      ))}
    </Inline>
  );
}

/** `name` says whose board it is, where that is not plain. An environment with no board shows its task. */
export function BoardPanel({ lane, name = 'board', ...area }: Area & { lane: Lane; name?: string }): ReactElement {
  if (lane.task) return <TaskPanel task={lane.task} {...area} />;
  const room = roomIn(area);
  const shaded = markedBoardOf(lane)?.odds.length
    ? [`${name}: chance of each next move`, 'chance of each next move']
    : [];
  return (
    <Panel title={name === 'board' ? [...shaded, name] : [...shaded.slice(0, 1), name]} {...area}>
      <BoardPicture lane={lane} {...room} />
      {lane.board && <Legend board={lane.board} width={room.width} />}
    </Panel>
  );
}
