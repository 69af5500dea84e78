/** Joins a session to Ink, and Ink to the terminal. */

import { render, useInput } from 'ink';
import { type ReactElement, useCallback, useEffect, useState } from 'react';
import type { Catalog } from '../arena/catalog.ts';
import { type Look, lookOfTerminal } from './draw/look.ts';
import type { Loader } from './held-models.ts';
import { Screen } from './screen.tsx';
import { Session } from './session.ts';
import { initialState, type NextEpisode, type State } from './state/state.ts';
import { actionOf } from './terminal/keyboard.ts';
import { takeTerminal, terminalSize } from './terminal/takeover.ts';

/** Drawing shares the cores with the model, so it waits at least this long after each frame. */
const BETWEEN_FRAMES_MS = 45;

function useSessionState(session: Session): State {
  const [state, setState] = useState(session.state);
  useEffect(() => {
    let frame: NodeJS.Timeout | undefined;
    let drawnAt = Number.NEGATIVE_INFINITY;
    function draw(): void {
      frame = undefined;
      drawnAt = performance.now();
      setState(session.state);
    }
    session.onChange = () => {
      frame ??= setTimeout(draw, Math.max(0, drawnAt + BETWEEN_FRAMES_MS - performance.now()));
    };
    session.onChange();
    return () => {
      session.onChange = () => {};
      clearTimeout(frame);
    };
  }, [session]);
  return state;
}

function App({ session, look }: { session: Session; look: Look }): ReactElement {
  useInput(useCallback((input, key) => session.dispatch(actionOf(input, key)), [session]));
  return <Screen state={useSessionState(session)} look={look} />;
}

export interface ArenaOptions {
  next: NextEpisode;
  catalog: Catalog;
  load: Loader;
  ascii?: boolean;
  /** Sets the first thing going. If it fails, the arena closes with its error. */
  begin(session: Session): unknown;
}

/** Runs until the user quits, and gives the session, which knows what was saved. */
export async function runArena({ next, catalog, load, ascii, begin }: ArenaOptions): Promise<Session> {
  const look = lookOfTerminal(ascii);
  const session = new Session(initialState(next, terminalSize(), catalog), load);
  const terminal = takeTerminal(look, (size) => session.dispatch({ type: 'resized', size }));
  try {
    await new Promise<void>((resolve, reject) => {
      session.onQuit = resolve;
      Promise.resolve(begin(session)).catch(reject);
      const ink = render(<App session={session} look={look} />, terminal.streams);
      ink.waitUntilExit().catch(reject);
    });
    return session;
  } finally {
    session.onChange = () => {};
    session.close();
    terminal.release();
  }
}
