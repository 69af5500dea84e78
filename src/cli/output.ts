/** Results go to standard output, and all else to standard error. */
import { printableLines } from '../core/text.ts';

export function print(text: string): void {
  process.stdout.write(`${printableLines(text)}\n`);
}

/** JSON leaves some characters that steer a terminal unescaped; their escapes read back the same. */
export function printJsonText(json: string): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(`${json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`);
}

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

export function tell(text: string): void {
  process.stderr.write(`${printableLines(text)}\n`);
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
    if (performance.now() - this.shownAt < (this.live ? 100 : 5000)) return;
    this.shownAt = performance.now();
    const line = `[${'#'.repeat(Math.round(BAR * Math.min(share || 0, 1))).padEnd(BAR, '-')}] ${printableLines(text)}`;
    process.stderr.write(this.live ? `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}` : `${line}\n`);
  }

  clear(): void {
    if (this.live) process.stderr.write('\r\x1b[K');
  }
}
