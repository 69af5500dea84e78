import type { ReactElement } from 'react';
import { describeLoading } from '../../report/progress.ts';
import { type Area, Block } from '../draw/block.tsx';
import { bar, bold, centred, dim, type Line, span } from '../draw/line.ts';
import type { Loading } from '../state/models.ts';

function loadingLines({ name, progress }: Loading, width: number): Line[] {
  const share = progress && progress.stage !== 'load' ? progress.done / progress.total : undefined;
  const gauge =
    share === undefined
      ? []
      : [
          dim('│'),
          span(bar(share, Math.min(50, width - 12)), 'accent'),
          dim('│'),
          `${Math.floor(100 * share)}%`.padStart(5),
        ];
  return [[bold(name)], [], gauge, [progress ? describeLoading(progress) : 'Looking for the model']];
}

/** The screen while there is nothing to watch. */
export function LoadingView({ loading, width, height }: Area & { loading?: Loading }): ReactElement {
  const lines = loading
    ? loadingLines(loading, width)
    : [[dim('Nothing is playing. m opens the menu, and l the library.')]];
  const above: Line[] = Array(Math.max(0, (height - lines.length) >> 1)).fill([]);
  return <Block lines={[...above, ...lines.map((line) => centred(line, width))]} width={width} height={height} />;
}
