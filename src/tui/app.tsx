/** Joins a session to Ink, and Ink to the terminal. */

import { render, useInput } from 'ink';
import { type ReactElement, useCallback, useEffect, useRef, useState } from 'react';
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
/** While an episode plays by itself, frames are as far apart as keeps drawing to this share of a core. */
const SHARE_OF_A_CORE = 0.07;
const LONGEST_WAIT_MS = 1000;

function useSessionState(session: Session): State {
  const [state, setState] = useState(session.state);
  const last = useRef({ at: Number.NEGATIVE_INFINITY, usage: process.cpuUsage(), cpuMs: 0 });
  // It runs once Ink has drawn the frame.
  useEffect(() => {
    const { user, system } = process.cpuUsage(last.current.usage);
    last.current.cpuMs = (user + system) / 1000;
  });
  useEffect(() => {
    let frame: NodeJS.Timeout | undefined;
    function draw(): void {
      frame = undefined;
      last.current = { at: performance.now(), usage: process.cpuUsage(), cpuMs: 0 };
      setState(session.state);
    }
    session.onChange = (isPlayback) => {
      if (frame && isPlayback) return;
      clearTimeout(frame);
      const { at, cpuMs } = last.current;
      const rest = isPlayback ? Math.min(LONGEST_WAIT_MS, cpuMs / SHARE_OF_A_CORE) : 0;
      frame = setTimeout(draw, Math.max(0, at + Math.max(BETWEEN_FRAMES_MS, rest) - performance.now()));
    };
    session.onChange(false);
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
