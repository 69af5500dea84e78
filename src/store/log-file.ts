/** Append-only JSON Lines: written a whole line at a time, and read up to the last whole line. */
import { closeSync, existsSync, mkdirSync, openSync, readSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { InputError, withPlace } from '../core/errors.ts';
import { cannotWrite, decodeText, parseJson, validate } from '../core/files.ts';
import { MB } from '../core/limits.ts';

export function asLines(values: object[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join('');
}

export class LogWriter {
  private readonly file: number;

  constructor(readonly path: string) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.file = openSync(path, 'a');
    } catch (error) {
      throw cannotWrite(path, error);
    }
  }

  /** Not buffered: what has been appended survives a killed process. */
  append(...values: object[]): void {
    try {
      writeFileSync(this.file, asLines(values));
    } catch (error) {
      throw cannotWrite(this.path, error);
    }
  }

  close(): void {
    closeSync(this.file);
  }
}

const PIECE = 1 << 20;
const LONGEST_LINE = 64 * MB;

/** Reads a line at a time, in steady memory. It returns the length of the whole lines: what follows is torn. */
export function* readLog<T>(path: string, schema: z.ZodType<T>): Generator<T, number> {
  if (!existsSync(path)) return 0;
  const file = openSync(path, 'r');
  const piece = Buffer.allocUnsafe(PIECE);
  let rest = Buffer.alloc(0);
  let whole = 0;
  let number = 0;
  try {
    for (let length = readSync(file, piece); length > 0; length = readSync(file, piece)) {
      const bytes = Buffer.concat([rest, piece.subarray(0, length)]);
      const end = bytes.lastIndexOf('\n') + 1;
      for (const line of decodeText(bytes.subarray(0, end), path).split('\n').slice(0, -1)) {
        number++;
        if (line.trim()) yield withPlace(`${path} line ${number}`, () => validate(schema, parseJson(line)));
      }
      whole += end;
      rest = bytes.subarray(end);
      if (rest.length > LONGEST_LINE)
        throw new InputError(`${path} line ${number + 1} is over the limit of ${LONGEST_LINE / MB} MB.`);
    }
    return whole;
  } finally {
    closeSync(file);
  }
}

/** Shows each whole line to `visit`, cuts off a torn last one, and opens the log to go on. */
export function resumeLog<T>(path: string, schema: z.ZodType<T>, visit: (value: T) => void): LogWriter {
  const lines = readLog(path, schema);
  let next = lines.next();
  for (; !next.done; next = lines.next()) visit(next.value);
  if (existsSync(path)) truncateSync(path, next.value);
  return new LogWriter(path);
}
