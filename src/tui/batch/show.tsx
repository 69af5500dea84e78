/** Keeps the live view at the foot of standard error, below whatever is said meanwhile. It reads no keys. */
import { render } from 'ink';
import type { ReactElement } from 'react';
import { lookOfTerminal } from '../draw/look.ts';
import { framesFor } from '../terminal/frames.ts';
import { type BatchAction, type BatchState, reduceBatch } from './state.ts';
import { BatchView } from './view.tsx';

/** A frame costs some milliseconds of a core that the model wants. */
const FRAME_MS = 1000;

export interface BatchScreen {
  dispatch(action: BatchAction): void;
  /** Writes lines above the view. */
  write(text: string): void;
  close(): void;
}

export function showBatch(initial: BatchState, ascii?: boolean): BatchScreen {
  const { stderr } = process;
  let state = initial;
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
  return {
    dispatch(action) {
      state = reduceBatch(state, action);
      frame ??= setTimeout(() => {
        frame = undefined;
        ink.rerender(view());
      }, FRAME_MS);
    },
    write: (text) => replace(shown, text),
    close() {
      clearTimeout(frame);
      isOpen = false;
      ink.unmount();
      replace([]);
    },
  };
}
