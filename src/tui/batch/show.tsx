/** Keeps the live view at the foot of standard error, below whatever is said meanwhile. It reads no keys. */
import { render } from 'ink';
import type { ReactElement } from 'react';
import type { Headline } from '../../experiments/headline.ts';
import { lookOfTerminal } from '../draw/look.ts';
import { framesFor } from '../terminal/frames.ts';
import { type BatchState, type PartProgress, withHeadline } from './state.ts';
import { BatchView } from './view.tsx';

/** A frame costs some milliseconds of a core that the model wants. */
const FRAME_MS = 1000;

export interface BatchScreen {
  start(name: string): void;
  /** Of the part that is running. */
  update(changes: Partial<PartProgress>): void;
  showEstimate(headline: Headline): void;
  showActivity(text?: string): void;
  /** Writes lines above the view. */
  write(text: string): void;
  close(): void;
}

export function showBatch(planned: Pick<PartProgress, 'name' | 'unit'>[], ascii?: boolean): BatchScreen {
  const { stderr } = process;
  let state: BatchState = {
    parts: planned.map((part) => ({ ...part, status: 'waiting', done: 0, total: 0, seconds: 0 })),
    headlines: [],
  };
  let shown: string[] = [];
  let frame: NodeJS.Timeout | undefined;

  /** Wrapping is off while the view is written, so that each of its rows takes one line and can be erased. */
  function replace(rows: string[], above = ''): void {
    const erase = shown.length > 0 ? `\x1b[${shown.length}F\x1b[J` : '';
    stderr.write(`${erase}${above}\x1b[?7l${rows.map((row) => `${row}\n`).join('')}\x1b[?7h`);
    shown = rows;
  }
  const view = (): ReactElement => <BatchView state={state} columns={stderr.columns || 80} rows={stderr.rows || 24} />;
  let isOpen = true;
  const ink = render(
    view(),
    framesFor(stderr, lookOfTerminal(ascii), (rows) => isOpen && replace(rows)),
  );
  function change(changes: Partial<BatchState>): void {
    state = { ...state, ...changes };
    frame ??= setTimeout(() => {
      frame = undefined;
      ink.rerender(view());
    }, FRAME_MS);
  }
  return {
    start(name) {
      const parts = state.parts.map((part) => (part.name === name ? { ...part, status: 'running' as const } : part));
      change({ parts, headlines: [], activity: undefined });
    },
    update: (changes) =>
      change({ parts: state.parts.map((part) => (part.status === 'running' ? { ...part, ...changes } : part)) }),
    showEstimate: (headline) => change({ headlines: withHeadline(state.headlines, headline) }),
    showActivity: (activity) => change({ activity }),
    write: (text) => replace(shown, text),
    close() {
      clearTimeout(frame);
      isOpen = false;
      ink.unmount();
      replace([]);
    },
  };
}
