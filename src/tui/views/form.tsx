import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Paragraph, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { safe, textWidth, wrappedLines } from '../draw/text.ts';
import { aroundCursor, type Form } from '../state/form.ts';

const LABEL = 13;

/** A text that is longer than the field slides, so that the cursor stays in view. */
function TextWithCursor({ form, width }: { form: Form; width: number }): ReactElement {
  const [before, after] = aroundCursor(form);
  const [under = ' ', ...rest] = [...after];
  return (
    <Box width={width}>
      <Box width={Math.min(textWidth(before), width - 1 - textWidth(under))} flexShrink={0}>
        <Text bold wrap="truncate-start">
          {safe(before)}
        </Text>
      </Box>
      <Words inverse>{under === ' ' ? '_' : under}</Words>
      <Words bold grows>
        {rest.join('')}
      </Words>
    </Box>
  );
}

function FieldRow({ form, index, width }: { form: Form; index: number; width: number }): ReactElement {
  const { label, value, options, free } = form.fields[index];
  const isActive = index === form.active;
  const room = width - LABEL - 5;
  const hasArrows = isActive && options !== undefined && !form.typing;
  return (
    <Inline>
      <Words
        width={LABEL}
        tone={isActive ? 'accent' : 'dim'}
        bold={isActive}
      >{`${isActive ? '▸' : ' '} ${label}`}</Words>
      <Words tone="accent">{hasArrows ? '◂' : ' '}</Words>
      {isActive && free && !hasArrows ? (
        <TextWithCursor form={form} width={room} />
      ) : (
        <Words bold={isActive} width={Math.min(room, textWidth(value))}>
          {value}
        </Words>
      )}
      {hasArrows && <Words tone="accent">▸</Words>}
    </Inline>
  );
}

export function FormView({ form, ...area }: Area & { form: Form }): ReactElement {
  const { width, height } = inside(area);
  const { hint, value } = form.fields[form.active];
  const note = form.error ?? hint?.(value);
  const left = height - form.fields.length - (note ? wrappedLines(note, width).length : 0);
  return (
    <Panel title={form.title} tone="accent" {...area}>
      {form.fields.map(({ label }, index) => (
        <FieldRow key={label} form={form} index={index} width={width} />
      ))}
      {left > 2 && <Inline />}
      {note && <Paragraph tone={form.error ? 'bad' : 'warn'}>{note}</Paragraph>}
      <Sentences sentences={[form.about]} tone="dim" width={width} height={left} />
    </Panel>
  );
}
