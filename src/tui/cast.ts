/** A recording as an asciinema cast (version 2), drawn by the same screen as the arena. */
import { setImmediate } from 'node:timers/promises';
import { range } from '../core/lists.ts';
import type { Recording } from '../store/episodes.ts';
import type { Look } from './draw/look.ts';
import { drawFrame } from './screen.tsx';
import { Arena, type Programme } from './state/arena.ts';
import { repaint, type Size } from './terminal.ts';

/** Seconds that the last frame stays. */
const LINGER = 3;

export async function* castLines(
  recording: Recording,
  programme: Programme,
  size: Size,
  look: Look,
): AsyncGenerator<string> {
  const arena = new Arena(
    programme,
    () => Promise.reject(new Error('A cast needs no model.')),
    () => {},
  );
  const { player } = arena.open(recording, '');
  yield JSON.stringify({
    version: 2,
    width: size.columns,
    height: size.rows,
    title: 'backfire',
    env: { TERM: 'xterm-256color' },
  });
  let shown: string[] = [];
  let time = 0;
  const output = (text: string): string => JSON.stringify([Number(time.toFixed(3)), 'o', text]);
  yield output('\x1b[?25l\x1b[2J');
  for (const index of range(player.events.length)) {
    const dwell = player.advance();
    if (dwell === 0 && index < player.events.length - 1) continue;
    const rows = drawFrame(arena, size, look);
    yield output(repaint(shown, rows));
    shown = rows;
    time += dwell / 1000;
    // React frees a frame's tree only between turns of the event loop.
    await setImmediate();
  }
  time += LINGER;
  yield output('\x1b[?25h');
}
