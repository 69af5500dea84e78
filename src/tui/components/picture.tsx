import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import type { Stroke } from '../draw/cells.ts';

/** Rows of strokes, which must be harmless text already. */
export function Picture({ rows }: { rows: Stroke[][] }): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {rows.map((strokes, row) => (
        <Box key={row} height={1}>
          {strokes.map(({ text, ...ink }, index) => (
            <Text key={index} {...ink}>
              {text}
            </Text>
          ))}
        </Box>
      ))}
    </Box>
  );
}
