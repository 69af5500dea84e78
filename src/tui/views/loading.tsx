import { Box } from 'ink';
import type { ReactElement } from 'react';
import { describeLoading } from '../../report/progress.ts';
import { Bar, Inline, Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Loading } from '../state/state.ts';

const INTRODUCTION = [
  "When a language model's move fails, it is shown the move and an error.",
  'Here you see how likely it then is to do the same again, and what helps.',
];

/** The screen while there is nothing to watch. */
export function LoadingView({
  loading,
  introduces,
  ...area
}: Area & { loading?: Loading; introduces?: boolean }): ReactElement {
  const progress = loading?.progress;
  const share = progress && progress.stage !== 'load' ? progress.done / progress.total : undefined;
  return (
    <Box {...area} flexDirection="column" alignItems="center" justifyContent="center" rowGap={1}>
      {loading && introduces && (
        <Box flexDirection="column" alignItems="center" marginBottom={1}>
          {INTRODUCTION.map((line) => (
            <Words key={line}>{line}</Words>
          ))}
        </Box>
      )}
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
