import { Box, type BoxProps } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import type { Area } from '../draw/cells.ts';
import { TONES, type Tone } from '../draw/look.ts';
import { firstThatFits, textWidth } from '../draw/text.ts';
import { Words } from './words.tsx';

/** The room inside a panel's border and padding. */
export function inside({ width, height }: Area): Area {
  return { width: width - 4, height: height - 2 };
}

interface PanelProps extends Area, Pick<BoxProps, 'justifyContent' | 'alignItems'> {
  /** Of several, the first that fits. */
  title: string | string[];
  /** Of the border. */
  tone?: Tone;
  children?: ReactNode;
}

export function Panel({ title, tone = 'dim', width, height, children, ...layout }: PanelProps): ReactElement {
  const label = ` ${firstThatFits([title].flat(), width - 4)} `;
  return (
    <Box borderStyle="round" borderColor={TONES[tone]} width={width} height={height} flexShrink={0}>
      <Box position="absolute" marginTop={-1}>
        <Words bold tone={tone === 'dim' ? undefined : tone} width={Math.min(textWidth(label), width - 2)}>
          {label}
        </Words>
      </Box>
      <Box flexDirection="column" marginX={1} {...inside({ width, height })} overflowY="hidden" {...layout}>
        {children}
      </Box>
    </Box>
  );
}
