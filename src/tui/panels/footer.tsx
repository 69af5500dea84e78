import type { ReactElement } from 'react';
import { Inline, Words } from '../components/words.tsx';
import { type Binding, bindings, footerLabel } from '../keys.ts';
import { scopesOf } from '../state/keys.ts';
import type { State } from '../state/state.ts';

interface Hint {
  key: string;
  word: string;
  rank: number;
}

function hintsFor(state: State): Hint[] {
  const scopes = scopesOf(state);
  const isPaused = state.tour?.paused ?? state.show?.playback.paused;
  return bindings.flatMap((binding: Binding) => {
    const key = footerLabel(binding);
    if (binding.command === 'close') return state.overlay ? [{ key, word: 'back', rank: 0 }] : [];
    if (!binding.footer || !scopes.includes(binding.scope)) return [];
    const [word, rank] = binding.footer;
    return [{ key, word: word === 'pause' && isPaused ? 'play' : word, rank }];
  });
}

/** The keys in force, in the table's order: as many as fit, by rank. */
export function Footer({ state }: { state: State }): ReactElement {
  const hints = hintsFor(state);
  const chosen = new Set<Hint>();
  // The row is indented by one column, and has two between hints.
  let used = 1;
  for (const hint of hints.toSorted((a, b) => a.rank - b.rank)) {
    const needed = (chosen.size > 0 ? 2 : 0) + `${hint.key} ${hint.word}`.length;
    if (used + needed > state.size.columns) continue;
    used += needed;
    chosen.add(hint);
  }
  return (
    <Inline columnGap={2} paddingLeft={1}>
      {hints
        .filter((hint) => chosen.has(hint))
        .map(({ key, word }) => (
          <Inline key={key}>
            <Words tone="accent" bold>
              {key}
            </Words>
            <Words tone="dim">{word}</Words>
          </Inline>
        ))}
    </Inline>
  );
}
