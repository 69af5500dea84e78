/** What stands where the board would: the task, and for a tool task its tools and the state of its world. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { EventOf } from '../../core/events.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';

function worldLines(world: unknown): string[] {
  if (typeof world !== 'object' || world === null) return [JSON.stringify(world)];
  return Object.entries(world).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
}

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

export function TaskView({
  task: { text, tools, world },
  width,
  height,
}: Area & { task: EventOf<'task'> }): ReactElement {
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0} overflowY="hidden">
      <Paragraph>{text}</Paragraph>
      {tools && <Part heading="tools" lines={tools} />}
      {world !== undefined && <Part heading="state (not shown to it)" lines={worldLines(world)} />}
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
