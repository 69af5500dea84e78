/** Results go to standard output, and all else to standard error. */
import { closeSync, existsSync, fstatSync, realpathSync, writeFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { cannotWrite } from '../core/files.ts';
import { printableLines } from '../core/text.ts';

let readerLeft = false;

/** False once a reader such as `head` has seen enough. A command that only prints can then stop. */
export const hasReader = (): boolean => !readerLeft;

function outputName(): string {
  return existsSync('/proc/self/fd/1') ? `${realpathSync('/proc/self/fd/1')} (standard output)` : 'standard output';
}

/** A reader that leaves is no failure, and stops no work whose result goes to files. Nor does lost progress. */
export function watchStreams(fail: (error: unknown) => void): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || (error.code === 'EIO' && process.stdout.isTTY)) readerLeft = true;
    else if (!readerLeft) fail(cannotWrite(outputName(), error));
  });
  process.stderr.on('error', () => {});
  // As it exits, Node restores the mode of each terminal that is still open, and crashes if that one has hung up.
  const terminals = [0, 1, 2].filter(isatty);
  process.on('exit', () => {
    for (const stream of terminals) if (!isatty(stream)) closeSync(stream);
  });
}

export function writeOutput(text: string): void {
  if (!fstatSync(1).isFile()) {
    if (!readerLeft) process.stdout.write(text);
    return;
  }
  // Node's own stream for a file writes once, and does not notice when only a part went through.
  try {
    writeFileSync(1, text);
  } catch (error) {
    throw cannotWrite(outputName(), error);
  }
}

export function print(text: string): void {
  writeOutput(`${printableLines(text)}\n`);
}

/** JSON leaves some characters that steer a terminal unescaped; their escapes read back the same. */
export function printJsonText(json: string): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeOutput(`${json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`);
}

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

/** What takes standard error's place while a live view is drawn there. */
interface NoteTaker {
  write(text: string): void;
  showActivity(text?: string): void;
}

let noteTaker: NoteTaker | undefined;

export function divertNotes(to: NoteTaker | undefined): void {
  noteTaker = to;
}

export function tell(text: string): void {
  (noteTaker ?? process.stderr).write(`${printableLines(text)}\n`);
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && process.env.TERM !== 'dumb';
}

export function tableWidth(): number {
  return Math.max(60, Math.min(process.stdout.columns || 100, 120));
}

const BAR = 20;

/** A bar that is redrawn in a terminal, and a line now and then in a log. */
export class ProgressLine {
  private readonly live = process.stderr.isTTY;
  private shownAt = performance.now();

  update(text: string, share: number): void {
    noteTaker?.showActivity(text);
    if (noteTaker || performance.now() - this.shownAt < (this.live ? 100 : 5000)) return;
    this.shownAt = performance.now();
    const line = `[${'#'.repeat(Math.round(BAR * Math.min(share || 0, 1))).padEnd(BAR, '-')}] ${printableLines(text)}`;
    process.stderr.write(this.live ? `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}` : `${line}\n`);
  }

  clear(): void {
    if (noteTaker) noteTaker.showActivity(undefined);
    else if (this.live) process.stderr.write('\r\x1b[K');
  }
}
