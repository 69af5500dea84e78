/** Append-only JSON Lines: written a whole line at a time, and read up to the last whole line. */
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, RunError } from '../core/errors.ts';

export function cannotWrite(path: string, error: unknown): RunError {
  const { code } = error as NodeJS.ErrnoException;
  const full = code === 'ENOSPC' || code === 'EDQUOT';
  return new RunError(`Cannot write ${path}: ${full ? 'the disk is full' : messageOf(error)}.`, { cause: error });
}

export class LogWriter {
  private readonly file: number;

  constructor(
    readonly path: string,
    flags: 'a' | 'w' | 'wx',
  ) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.file = openSync(path, flags);
    } catch (error) {
      throw cannotWrite(path, error);
    }
  }

  get size(): number {
    return fstatSync(this.file).size;
  }

  /** Not buffered: what has been appended survives a killed process. */
  append(...values: object[]): void {
    try {
      writeFileSync(this.file, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
    } catch (error) {
      throw cannotWrite(this.path, error);
    }
  }

  truncate(size: number): void {
    ftruncateSync(this.file, size);
  }

  close(): void {
    closeSync(this.file);
  }
}
