/** What stands where the board would: the task, and for a tool task its tools and the state of its world. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { EventOf } from '../../core/events.ts';
import { sum } from '../../core/lists.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { wrappedLines } from '../draw/text.ts';

function worldLines(world: unknown): string[] {
  if (typeof world !== 'object' || world === null) return [JSON.stringify(world)];
  return Object.entries(world).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
}

const rowsOf = (lines: string[], width: number): number => sum(lines.map((line) => wrappedLines(line, width).length));

function Part({ heading, lines }: { heading: string; lines: string[] }): ReactElement {
  return (
    <>
      <Words tone="dim">{heading}</Words>
      {lines.map((line, index) => (
        <Paragraph key={index} tone="accent">
          {line}
        </Paragraph>
      ))}
    </>
  );
}

/** A part is left out where there is room for its heading alone. */
export function TaskView({
  task: { text, tools, world },
  width,
  height,
}: Area & { task: EventOf<'task'> }): ReactElement {
  const underText = height - rowsOf([text], width);
  const underTools = underText - (tools ? 1 + rowsOf(tools, width) : 0);
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0} overflowY="hidden">
      <Paragraph>{text}</Paragraph>
      {tools && underText > 1 && <Part heading="tools" lines={tools} />}
      {world !== undefined && underTools > 1 && <Part heading="state (not shown to it)" lines={worldLines(world)} />}
    </Box>
  );
}

export function TaskPanel({ task, ...area }: Area & { task: EventOf<'task'> }): ReactElement {
  return (
    <Panel title={task.family ? [`task: ${task.family}`, 'task'] : 'task'} {...area}>
      <TaskView task={task} {...inside(area)} />
    </Panel>
  );
}
