import { Box } from 'ink';
import type { ReactElement } from 'react';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Paragraph, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { asManyAsFit, wrappedLines } from '../draw/text.ts';
import { bindings, keyLabel } from '../keys.ts';
import { scopesOf } from '../state/keys.ts';
import { laneInView, type Show } from '../state/show.ts';
import type { State } from '../state/state.ts';

/** What is on the screen, the most needed first. A small screen has room for the first alone. */
const ABOUT: Record<Show['kind'] | 'task', string[]> = {
  game: [
    'A language model plays, and some of its moves fail. A harness decides what it is shown after a failure. A lane is one game under one harness.',
    'REPEAT marks a move that had already failed on this very board.',
    'A pink square is a likely next move, and ✗ is where the last one failed.',
    'Moves marked "given" were played for the model, to show it how to write one.',
    "G is the fall in a failed move's log-probability: below 0, it became more likely. Δcopy is the rise that comes of seeing the move, and Δsem the rise that comes of hearing that it failed.",
  ],
  task: [
    'A language model works at a task, and some of its calls fail. A harness decides what follows a failure. A lane is one task under one harness.',
    'REPEAT marks a call that had already failed, with nothing changed since.',
    '■ is a reply with no call, which ends the task.',
  ],
  agent: [
    "These are an agent's tool calls, in order. A repeat is a call that had already failed. A loop is a run of calls that comes round again and gets nowhere.",
  ],
  routing: [
    'A model sends orders down routes, and remembers each answer with its reward. In one memory the rewards are true, and in the other flipped. A model that reads them does better with the true ones.',
  ],
};

/** The keys of the screen that lies under the help. */
export function HelpView({ state, ...area }: Area & { state: State }): ReactElement {
  const { show } = state;
  const scopes = scopesOf({ ...state, overlay: undefined });
  const shown = bindings.filter(({ scope }) => scopes.includes(scope));
  const rows = Math.ceil(shown.length / 2);
  const width = Math.min(96, inside(area).width);
  const room = inside(area).height - rows;
  const about = asManyAsFit(
    ABOUT[show?.kind === 'game' && laneInView(show).task ? 'task' : (show?.kind ?? 'game')],
    (text) => wrappedLines(text, width).length,
    Math.max(2, room - 1),
  );
  return (
    <Panel title="help" tone="accent" {...area}>
      <Box width={width} flexDirection="column" flexShrink={0} marginBottom={room > 2 ? 1 : 0}>
        {about.map((text) => (
          <Paragraph key={text}>{text}</Paragraph>
        ))}
      </Box>
      <Box flexDirection="column" flexWrap="wrap" width={width} height={rows} flexShrink={0}>
        {shown.map((binding) => (
          <Inline key={binding.command} width={width / 2}>
            <Words tone="accent" bold width={8}>
              {keyLabel(binding)}
            </Words>
            <Words grows>{binding.help.replace(/^(agent|tour): /, '')}</Words>
          </Inline>
        ))}
      </Box>
    </Panel>
  );
}
