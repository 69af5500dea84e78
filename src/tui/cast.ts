/** The screen played through with no terminal and no waiting: as frames, and as an asciinema cast (version 2). */
import { setImmediate } from 'node:timers/promises';
import type { Look } from './draw/look.ts';
import { drawFrame } from './screen.tsx';
import { reduce, timerOf } from './state/reducer.ts';
import type { State } from './state/state.ts';
import { repaint } from './terminal/frames.ts';

/** How long the last frame stays. */
const LINGER_MS = 3000;

export async function* framesFrom(start: State, look: Look): AsyncGenerator<{ rows: string[]; ms: number }> {
  for (let state = start; ; state = reduce(state, { type: 'waited' })) {
    const timer = timerOf(state);
    yield { rows: drawFrame(state, look), ms: timer?.ms ?? LINGER_MS };
    if (!timer) return;
    // React frees a frame's tree only between turns of the event loop.
    await setImmediate();
  }
}

export async function* castLines(start: State, look: Look): AsyncGenerator<string> {
  const { columns: width, rows: height } = start.size;
  yield JSON.stringify({ version: 2, width, height, title: 'backfire', env: { TERM: 'xterm-256color' } });
  let shown: string[] = [];
  let time = 0;
  const output = (text: string): string => JSON.stringify([Number(time.toFixed(3)), 'o', text]);
  yield output('\x1b[?25l\x1b[2J');
  for await (const { rows, ms } of framesFrom(start, look)) {
    yield output(repaint(shown, rows));
    shown = rows;
    time += ms / 1000;
  }
  yield output('\x1b[?25h');
}
