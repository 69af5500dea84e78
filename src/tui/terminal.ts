/** The terminal itself: taken over for the arena, and given back however the process ends. */
import { writeSync } from 'node:fs';
import { emitKeypressEvents, type Key } from 'node:readline';

const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l';
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };

export interface Size {
  columns: number;
  rows: number;
}

export interface Listeners {
  /** A printable character, or a name such as `left`, `escape` or `ctrl+c`. */
  onKey(key: string): void;
  onResize(): void;
}

/** The escape sequences that turn the `shown` rows into `rows`. */
export function repaint(shown: string[], rows: string[]): string {
  return rows.map((row, index) => (row === shown[index] ? '' : `\x1b[${index + 1};1H\x1b[2K${row}`)).join('');
}

function keyName(text: string | undefined, { name = '', ctrl, meta }: Key): string {
  if (ctrl) return `ctrl+${name}`;
  if (text && !meta && !/\p{Cc}/u.test(text)) return text;
  return name === 'return' ? 'enter' : meta && name !== 'escape' ? `alt+${name}` : name;
}

/** Keys come through Node's own reader: Ink 6's throws on keys that it does not know, and joins those typed fast. */
export function takeTerminal({ onKey, onResize }: Listeners): {
  size(): Size;
  draw(rows: string[]): void;
  release(): void;
} {
  const { stdin, stdout } = process;
  let shown: string[] = [];

  function enter(): void {
    stdin.setRawMode(true);
    stdout.write(ENTER);
    redraw();
  }
  function leave(): void {
    try {
      writeSync(1, LEAVE);
      stdin.setRawMode(false);
    } catch {
      // After a hang-up there is no terminal left to restore.
    }
  }
  function redraw(): void {
    shown = [];
    stdout.write('\x1b[2J');
    onResize();
  }
  function keypress(text: string | undefined, key: Key): void {
    const name = keyName(text, key);
    if (name === 'ctrl+l') redraw();
    else if (name === 'ctrl+z' && process.platform !== 'win32') {
      leave();
      process.kill(0, 'SIGTSTP');
      enter();
    } else onKey(name);
  }

  const exits = Object.entries(SIGNALS).map(([signal, status]) => [signal, () => process.exit(status)] as const);
  for (const [signal, exit] of exits) process.on(signal, exit);
  process.prependListener('exit', leave);
  emitKeypressEvents(stdin, { escapeCodeTimeout: 50 } as never);
  stdin.on('keypress', keypress).resume();
  stdout.on('resize', redraw);
  enter();

  return {
    size: () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 }),
    draw(rows) {
      const changes = repaint(shown, rows);
      // Between these two, a terminal that can holds the picture still.
      if (changes) stdout.write(`\x1b[?2026h${changes}\x1b[?2026l`);
      shown = rows;
    },
    release() {
      for (const [signal, exit] of exits) process.off(signal, exit);
      process.off('exit', leave);
      stdin.off('keypress', keypress).pause();
      stdout.off('resize', redraw);
      leave();
    },
  };
}
