import { Box } from 'ink';
import type { ReactElement } from 'react';
import { describeLoading } from '../../report/progress.ts';
import { Bar, Inline, Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Loading } from '../state/state.ts';

/** The screen while there is nothing to watch. */
export function LoadingView({ loading, ...area }: Area & { loading?: Loading }): ReactElement {
  const progress = loading?.progress;
  const share = progress && progress.stage !== 'load' ? progress.done / progress.total : undefined;
  return (
    <Box {...area} flexDirection="column" alignItems="center" justifyContent="center" rowGap={1}>
      {loading ? (
        <Paragraph bold>{loading.name}</Paragraph>
      ) : (
        <Words tone="dim">Nothing is playing. m opens the menu, and l the library.</Words>
      )}
      {share !== undefined && (
        <Inline>
          <Bar share={share} width={Math.min(50, area.width - 12)} tone="accent" />
          <Words width={4} right>{`${Math.floor(100 * share)}%`}</Words>
        </Inline>
      )}
      {loading && <Words>{progress ? describeLoading(progress) : 'Looking for the model'}</Words>}
    </Box>
  );
}
