import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Area } from '../draw/cells.ts';
import { BoardPanel, boardPanelWidth } from '../panels/board.tsx';
import { ContextPanel } from '../panels/context.tsx';
import { FailurePanel } from '../panels/failure.tsx';
import { LogPanel } from '../panels/log.tsx';
import { OddsPanel } from '../panels/odds.tsx';
import { ReplyPanel } from '../panels/reply.tsx';
import { ThoughtPanel } from '../panels/thought.tsx';
import { type GameShow, laneInView, reasonsFirst } from '../state/show.ts';
import { ChartsView } from './charts.tsx';

interface LaneProps extends Area {
  show: GameShow;
  /** Stands in place of the lower panels, so that the board stays in view. */
  lower?(area: Area): ReactElement;
}

/** The height of the row of panels that holds the board. The rest, at least eight rows, lies below it. */
function upperHeight(height: number): number {
  return Math.min(height - 8, Math.max(12, Math.round(height * 0.71)));
}

/** The widest that the board's panel may be, so that a sentence fits beside it. */
export function widestBoard(width: number): number {
  return Math.min(width - 48, Math.round(width * 0.38));
}

const CHART_ROWS = 11;
const ODDS_BESIDE = 76;

/** One lane in full. A large terminal adds the charts beside the board, and a wide one the context below it. */
export function LaneView({ show, lower, width, height }: LaneProps): ReactElement {
  const lane = laneInView(show);
  // With no board and no list of moves, the room goes to the calls and their results.
  const top = lane.task ? Math.max(10, Math.round(height * 0.5)) : upperHeight(height);
  const board = lane.task
    ? widestBoard(width)
    : boardPanelWidth(lane.board, { width: widestBoard(width), height: top });
  const right = width - board;
  const reasons = reasonsFirst(show) || lane.thought.trim() !== '';
  const charts =
    !reasons && top >= 10 + CHART_ROWS ? Math.max(CHART_ROWS, top - Math.max(10, Math.round(top * 0.36))) : 0;
  const oddsBeside = !lane.task && right >= ODDS_BESIDE ? Math.round(right * 0.38) : 0;

  const rest = height - top;
  const oddsBelow = oddsBeside > 0 || reasons || lane.task ? 0 : Math.max(27, Math.round(width * 0.3));
  const context = width >= 130 ? Math.round(width * (lane.task ? 0.3 : 0.4)) : 0;
  const reply = Math.round((width - context - oddsBelow) * (lane.task ? 0.33 : 0.45));
  return (
    <Box flexDirection="column">
      <Box>
        <BoardPanel lane={lane} width={board} height={top} />
        <Box flexDirection="column">
          {reasons && <ThoughtPanel lane={lane} width={right} height={top - 4} />}
          <Box>
            <FailurePanel show={show} width={right - (reasons ? 0 : oddsBeside)} height={reasons ? 4 : top - charts} />
            {!reasons && oddsBeside > 0 && <OddsPanel lane={lane} width={oddsBeside} height={top - charts} />}
          </Box>
          {charts > 0 && <ChartsView show={{ ...show, open: true }} width={right} height={charts} />}
        </Box>
      </Box>
      {lower?.({ width, height: rest }) ?? (
        <Box>
          <LogPanel lane={lane} width={width - context - oddsBelow - reply} height={rest} />
          {oddsBelow > 0 && <OddsPanel lane={lane} width={oddsBelow} height={rest} />}
          <ReplyPanel lane={lane} width={reply} height={rest} />
          {context > 0 && <ContextPanel segments={lane.context} turn={lane.turn} width={context} height={rest} />}
        </Box>
      )}
    </Box>
  );
}
