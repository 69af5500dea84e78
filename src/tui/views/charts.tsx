import { Box } from 'ink';
import type { ReactElement } from 'react';
import { laneNames } from '../../report/names.ts';
import type { Area } from '../draw/cells.ts';
import { FlatteningChart, TurnsChart } from '../panels/charts.tsx';
import type { GameShow } from '../state/show.ts';

/** Of the lane that is open, or else of all. */
export function ChartsView({ show, width, height }: Area & { show: GameShow }): ReactElement {
  const all = laneNames(show.header).map((name, index) => ({ name, lane: show.playback.state[index] }));
  const lanes = show.open ? [all[show.lane]] : all;
  const half = Math.round(width / 2);
  return (
    <Box>
      <TurnsChart lanes={lanes} width={half} height={height} />
      <FlatteningChart lanes={lanes} width={width - half} height={height} />
    </Box>
  );
}
