/** A beat of the tour: its caption, above the recording that it speaks of. */

import { Box } from 'ink';
import type { ReactElement } from 'react';
import { attemptsOf } from '../../core/lane.ts';
import { replyName } from '../../report/explanation.ts';
import { Panel } from '../components/panel.tsx';
import { Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { wrappedLines } from '../draw/text.ts';
import { BoardPanel, boardPanelWidth } from '../panels/board.tsx';
import { TurnsChart } from '../panels/charts.tsx';
import { Chances } from '../panels/failure.tsx';
import { LogPanel } from '../panels/log.tsx';
import { OddsPanel } from '../panels/odds.tsx';
import { type GameShow, harnessInView, laneInView } from '../state/show.ts';
import type { Beat, Tour } from '../state/state.ts';
import { LanesView } from './lanes.tsx';
import { WhyPanels } from './why.tsx';

/** A caption keeps to a width that is easy to read. */
const WIDEST_CAPTION = 116;

function captionHeight({ caption, commands = [] }: Beat, width: number): number {
  return Math.max(3, wrappedLines(caption, Math.min(WIDEST_CAPTION, width - 4)).length + commands.length) + 2;
}

function Caption({ tour, width }: { tour: Tour; width: number }): ReactElement {
  const beat = tour.beats[tour.beat];
  const title = `${beat.scene} of ${tour.beats[tour.beats.length - 1].scene}: ${beat.title}`;
  return (
    <Panel title={title} tone="accent" width={width} height={captionHeight(beat, width)}>
      <Box width={Math.min(WIDEST_CAPTION, width - 4)} flexDirection="column">
        <Paragraph bold>{beat.caption}</Paragraph>
      </Box>
      {beat.commands?.map((command) => (
        <Words key={command} tone="accent">{`$ ${command}`}</Words>
      ))}
    </Panel>
  );
}

interface TourProps extends Area {
  tour: Tour;
  show: GameShow;
}

/** Less than the arena's own view of a lane, so that the eye finds what the caption speaks of. */
function OneLane({ tour, show, width, height }: TourProps): ReactElement {
  const lane = laneInView(show);
  const failure = attemptsOf(lane).findLast(({ gain }) => gain);
  const board = boardPanelWidth(lane.board, { width: Math.min(width - 42, Math.round(width * 0.5)), height });
  const right = width - board;
  const rest = height - captionHeight(tour.beats[tour.beat], right);
  const isRoomy = rest >= 26;
  const chart = isRoomy ? Math.round(rest * 0.36) : 0;
  const chances = failure ? 5 : 0;
  const odds = isRoomy ? 6 : 5;
  return (
    <Box>
      <BoardPanel lane={lane} width={board} height={height} />
      <Box flexDirection="column">
        <Caption tour={tour} width={right} />
        <LogPanel lane={lane} width={right} height={rest - odds - chances - chart} />
        {failure?.gain && (
          <Panel title={`the chance of ${replyName(failure)}, at turn ${failure.turn}`} width={right} height={chances}>
            <Chances gain={failure.gain} width={right - 4} />
          </Panel>
        )}
        <OddsPanel lane={lane} width={right} height={odds} />
        {chart > 0 && <TurnsChart lanes={[{ name: harnessInView(show), lane }]} width={right} height={chart} />}
      </Box>
    </Box>
  );
}

export function TourView(props: TourProps): ReactElement {
  const { tour, show, width, height } = props;
  const beat = tour.beats[tour.beat];
  if (show.open && !beat.why) return <OneLane {...props} />;
  const rest = { width, height: height - captionHeight(beat, width) };
  return (
    <Box flexDirection="column">
      <Caption tour={tour} width={width} />
      {beat.why ? <WhyPanels why={beat.why} {...rest} /> : <LanesView show={show} {...rest} />}
    </Box>
  );
}
