/**
 * Text on the screen. All of it passes through here, and is made harmless. Ink keeps every text that it has measured, so
 * a line is built from short pieces, which come again, and not as one long string, which never does.
 */
import { Box, type BoxProps, Text, Transform } from 'ink';
import { memo, type ReactElement, type ReactNode } from 'react';
import { TONES, type Tone } from '../draw/look.ts';
import { bar, safe, sentencesThatFit } from '../draw/text.ts';

export interface TextStyle {
  tone?: Tone;
  bold?: boolean;
  inverse?: boolean;
}

interface WordsProps extends TextStyle {
  children: string;
  /** It is padded or cut to this. */
  width?: number;
  right?: boolean;
  /** It takes the room that the row has left, and is cut where there is too little. */
  grows?: boolean;
}

/** No terminal is this wide. */
const LONGEST = 500;

/** Most words of a frame are those of the last, and are not worked out again. */
export const Words = memo(function Words({ children, tone, width, right, grows, ...style }: WordsProps): ReactElement {
  return (
    <Box
      width={width}
      flexGrow={grows ? 1 : 0}
      flexBasis={grows ? 0 : undefined}
      flexShrink={0}
      justifyContent={right ? 'flex-end' : undefined}
    >
      <Text color={tone && TONES[tone]} wrap="truncate-end" {...style}>
        {safe(children.slice(0, LONGEST))}
      </Text>
    </Box>
  );
});

export function Inline({ children, ...layout }: BoxProps & { children?: ReactNode }): ReactElement {
  return (
    <Box height={1} flexShrink={0} columnGap={1} {...layout}>
      {children}
    </Box>
  );
}

/** Ink leaves the space at which it broke a line at the start of the next. */
const withoutIndent = (line: string): string => line.replace(/^((?:\p{Cc}\[[\d;]*m)*) /u, '$1');

export function Paragraph({ children, tone, ...style }: TextStyle & { children: string }): ReactElement {
  return (
    <Box flexShrink={0}>
      <Transform transform={withoutIndent}>
        <Text color={tone && TONES[tone]} {...style}>
          {safe(children.replace(/\s+/g, ' '))}
        </Text>
      </Transform>
    </Box>
  );
}

interface SentencesProps extends TextStyle {
  sentences: string[];
  width: number;
  height: number;
}

/** As many whole sentences as there is room for. */
export function Sentences({ sentences, width, height, ...style }: SentencesProps): ReactElement | null {
  const text = sentencesThatFit(sentences, width, height);
  return text ? <Paragraph {...style}>{text}</Paragraph> : null;
}

export function Badge({ children, tone }: { children: string; tone: Tone }): ReactElement {
  return <Words tone={tone} bold inverse>{` ${children} `}</Words>;
}

export function Bar({ share, width, tone }: { share: number; width: number; tone?: Tone }): ReactElement {
  return (
    <Words tone={tone} width={Math.max(0, width)}>
      {bar(share, width)}
    </Words>
  );
}
