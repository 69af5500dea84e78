import type { ReactElement } from 'react';
import type { Lane } from '../../core/lane.ts';
import type { Area } from '../draw/block.tsx';
import { Box } from '../draw/ink.ts';
import { BoardPanel, boardPanelWidth } from '../panels/board.tsx';
import { ContextPanel } from '../panels/context.tsx';
import { GainPanel } from '../panels/gain.tsx';
import { LogPanel } from '../panels/log.tsx';
import { OddsPanel } from '../panels/odds.tsx';
import { ReplyPanel } from '../panels/reply.tsx';
import { ThoughtPanel } from '../panels/thought.tsx';

interface Props extends Area {
  lane: Lane;
  harness: string;
  /** The model was invited to reason, so its moves have no probabilities of their own. */
  reasons: boolean;
  /** Stands in place of the lower panels, so that the board stays in view. */
  lower?(area: Area): ReactElement;
}

/** One lane in full. A wide terminal gets the context beside the moves. */
export function LaneView({ lane, harness, reasons, lower, width, height }: Props): ReactElement {
  const top = Math.max(12, Math.min(Math.round(height * 0.5), 28));
  const board = boardPanelWidth(lane.board, {
    width: Math.max(24, Math.min(width - 56, Math.round(width * 0.34))),
    height: top,
  });
  const odds = Math.floor((width - board) * 0.46);
  const rest = height - top;
  const context = width >= 130 ? Math.round(width * 0.4) : 0;
  const reply = Math.round((width - context) * 0.4);
  return (
    <Box flexDirection="column">
      <Box>
        <BoardPanel lane={lane} width={board} height={top} />
        {reasons || lane.thought.trim() ? (
          <ThoughtPanel lane={lane} width={width - board} height={top} />
        ) : (
          <>
            <OddsPanel lane={lane} width={odds} height={top} />
            <GainPanel lane={lane} harness={harness} width={width - board - odds} height={top} />
          </>
        )}
      </Box>
      {lower?.({ width, height: rest }) ?? (
        <Box>
          <LogPanel lane={lane} width={width - context - reply} height={rest} />
          <ReplyPanel lane={lane} width={reply} height={rest} />
          {context > 0 && <ContextPanel segments={lane.context} turn={lane.turn} width={context} height={rest} />}
        </Box>
      )}
    </Box>
  );
}
