import { Box } from 'ink';
import type { ReactElement } from 'react';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { bindings, keyLabel, SELF_EXPLAINING } from '../keys.ts';

const ABOUT = [
  'A harness decides what the context keeps of a failure: its trace.',
  'G is how much less likely the trace made the move, in nats: below 0, more likely.',
  'Δcopy comes of the move standing there, and Δsem of the word that it failed.',
];

export function HelpView(area: Area): ReactElement {
  const { width, height } = inside(area);
  const shown = bindings.filter(({ scope }) => !SELF_EXPLAINING.includes(scope));
  const rows = Math.ceil(shown.length / 2);
  const textWidth = Math.min(96, width);
  return (
    <Panel title="help" tone="accent" {...area}>
      <Box flexDirection="column" flexWrap="wrap" height={rows} flexShrink={0}>
        {shown.map((binding) => (
          <Inline key={binding.command} width={textWidth / 2}>
            <Words tone="accent" bold width={8}>
              {keyLabel(binding)}
            </Words>
            <Words grows>{binding.help}</Words>
          </Inline>
        ))}
      </Box>
      {height > rows + 3 && <Inline />}
      <Box width={textWidth} flexDirection="column">
        <Sentences sentences={ABOUT} width={textWidth} height={height - rows} />
      </Box>
    </Panel>
  );
}
