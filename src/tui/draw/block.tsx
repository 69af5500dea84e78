import { type ReactElement, useContext } from 'react';
import { Box, Transform } from './ink.ts';
import { fit, type Line } from './line.ts';
import { LookContext, paint } from './look.ts';

export interface Area {
  width: number;
  height: number;
}

/**
 * Lines in a fixed area. Ink keeps every text that it has ever measured, so it is given a constant placeholder to lay
 * out, and the real lines only as it draws.
 */
export function Block({ lines, width, height }: Area & { lines: Line[] }): ReactElement | null {
  const look = useContext(LookContext);
  if (width < 1 || height < 1) return null;
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Transform transform={(_, row) => paint(fit(lines[row] ?? [], width), look)}>
        {Array(height).fill('.').join('\n')}
      </Transform>
    </Box>
  );
}
