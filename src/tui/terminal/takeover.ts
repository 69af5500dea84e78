/** The terminal itself: taken over for the arena, and given back however the process ends. */
import { writeSync } from 'node:fs';
import type { RenderOptions } from 'ink';
import { range } from '../../core/lists.ts';
import type { Look } from '../draw/look.ts';
import type { Size } from '../state/state.ts';
import { framesFor, repaint } from './frames.ts';
import { keyboardFor } from './keyboard.ts';

/** The other screen, with no cursor, no wrapping, and pastes in brackets; and the reverse. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };

export function terminalSize(): Size {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

/** It gives the streams for Ink's `render`. */
export function takeTerminal(look: Look, onResize: (size: Size) => void): { streams: RenderOptions; release(): void } {
  const { stdin, stdout } = process;
  let shown: string[] = [];
  let isOurs = true;

  function draw(frame: string[]): void {
    const rows = range(terminalSize().rows).map((row) => frame[row] ?? '');
    const changes = repaint(shown, rows);
    // Between these two, a terminal that can holds the picture still.
    if (changes && isOurs) stdout.write(`\x1b[?2026h${changes}\x1b[?2026l`);
    shown = rows;
  }
  function redraw(): void {
    const rows = shown;
    shown = [];
    stdout.write('\x1b[2J');
    draw(rows);
    onResize(terminalSize());
  }
  function enter(): void {
    isOurs = true;
    stdin.setRawMode(true);
    stdout.write(ENTER);
    redraw();
  }
  function leave(): void {
    isOurs = false;
    try {
      writeSync(1, LEAVE);
      stdin.setRawMode(false);
    } catch {
      // After a hang-up there is no terminal left to restore.
    }
  }
  function intercept(letter: string): boolean {
    if (letter === 'l') redraw();
    else if (letter === 'z' && process.platform !== 'win32') {
      leave();
      process.kill(0, 'SIGTSTP');
      enter();
    } else return false;
    return true;
  }

  const exits = Object.entries(SIGNALS).map(([signal, status]) => [signal, () => process.exit(status)] as const);
  for (const [signal, exit] of exits) process.on(signal, exit);
  // A closed terminal sends its signal only to some processes, and may fail a read before it does.
  const hangUp = (): never => process.exit(SIGNALS.SIGHUP);
  stdin.on('end', hangUp).on('error', hangUp);
  process.prependListener('exit', leave);
  const keyboard = keyboardFor(stdin, intercept);
  stdout.on('resize', redraw);
  enter();

  return {
    streams: { ...framesFor(stdout, look, draw), stdin: keyboard.stream },
    release() {
      for (const [signal, exit] of exits) process.off(signal, exit);
      stdin.off('end', hangUp).off('error', hangUp);
      process.off('exit', leave);
      keyboard.release();
      stdout.off('resize', redraw);
      leave();
    },
  };
}
