import type { ReactElement } from 'react';
import { range } from '../../core/lists.ts';
import type { Area } from '../draw/block.tsx';
import { bold, fit, type Line, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';
import { bindings, keyLabel } from '../keys.ts';

const ABOUT =
  "G is how much less likely a failure's record made the same move, in nats: below 0, it backfired. Δcopy is " +
  'the effect of the move standing in the context, and Δsem of being told that it failed.';

export function HelpView(area: Area): ReactElement {
  const { width } = inside(area);
  // The library, forms and scrolling show their few keys in the footer.
  const shown = bindings.filter(({ scope }) => !['library', 'form', 'scroll'].includes(scope));
  const cells = shown.map((binding) =>
    fit([bold(keyLabel(binding).padEnd(9), 'accent'), binding.help], Math.min(48, width >> 1)),
  );
  const half = Math.ceil(cells.length / 2);
  const rows = range(half).map((row): Line => [...cells[row], ...(cells[half + row] ?? [])]);
  return <Panel title="help" tone="accent" lines={[...rows, [], ...wrapWords(ABOUT, Math.min(96, width))]} {...area} />;
}
