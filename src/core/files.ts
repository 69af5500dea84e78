/** Reading what users give us, with errors that name the file, the line and the field. */
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { InputError, messageOf, RunError, withPlace } from './errors.ts';
import { type InputKind, MB, NESTING_LIMIT, sizeLimits } from './limits.ts';
import { isStream, realPath } from './paths.ts';

const reasons: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

function tooLarge(path: string, kind: InputKind): InputError {
  return new InputError(`${path} is over the limit of ${sizeLimits[kind] / MB} MB for this kind of file.`);
}

function cannotRead(path: string, error: unknown): unknown {
  const { code } = error as NodeJS.ErrnoException;
  return code ? new InputError(`Cannot read ${path}: ${reasons[code] ?? messageOf(error)}.`) : error;
}

/** Enough of a file to tell what it is. */
export function readStart(path: string, bytes: number): string {
  try {
    const file = openSync(path, 'r');
    const start = Buffer.alloc(bytes);
    const length = readSync(file, start);
    closeSync(file);
    return start.toString('utf8', 0, length);
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** Reads in pieces, because a pipe has no size to check beforehand. */
export function readBytes(path: string, kind: InputKind): Buffer {
  const pieces: Buffer[] = [];
  let file: number | undefined;
  try {
    if (statSync(path).size > sizeLimits[kind]) throw tooLarge(path, kind);
    file = openSync(path, 'r');
    const piece = Buffer.allocUnsafe(MB);
    let total = 0;
    while (total <= sizeLimits[kind]) {
      const length = readSync(file, piece);
      if (length === 0) return Buffer.concat(pieces);
      pieces.push(Buffer.from(piece.subarray(0, length)));
      total += length;
    }
    throw tooLarge(path, kind);
  } catch (error) {
    throw cannotRead(path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function readText(path: string, kind: InputKind): string {
  return decodeText(readBytes(path, kind), path);
}

/** As `readText`, and `-` is standard input. */
export async function readInput(path: string, kind: InputKind): Promise<string> {
  if (path !== '-') return readText(path, kind);
  const pieces: Buffer[] = [];
  let total = 0;
  for await (const piece of process.stdin) {
    total += piece.length;
    if (total > sizeLimits[kind]) throw tooLarge('Standard input', kind);
    pieces.push(piece);
  }
  return decodeText(Buffer.concat(pieces), 'Standard input');
}

export function checkNesting(value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= NESTING_LIMIT) throw new InputError(`nested deeper than the limit of ${NESTING_LIMIT} levels.`);
  for (const member of Object.values(value)) checkNesting(member, depth + 1);
}

export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new InputError(`not valid JSON (${messageOf(error)}).`);
  }
  checkNesting(value);
  return value;
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Asking for the input slows every parse, so it is asked for only after a failure.
  const [issue] = (schema.safeParse(value, { reportInput: true }).error ?? result.error).issues;
  const field = issue.path.join('.');
  if (field && ['invalid_type', 'invalid_union'].includes(issue.code) && issue.input === undefined)
    throw new InputError(`"${field}" is missing.`);
  throw new InputError(`${field ? `"${field}": ` : ''}${issue.message}.`);
}

export function readJson<T>(path: string, kind: InputKind, schema: z.ZodType<T>): T {
  const text = readText(path, kind);
  return withPlace(path, () => validate(schema, parseJson(text)));
}

export interface Line<T> {
  /** The file and the line's number, for errors. */
  place: string;
  value: T;
}

/** Blank lines are passed over. */
export function parseJsonLines<T>(text: string, name: string, schema: z.ZodType<T>): (Line<T> & { text: string })[] {
  if (/^\s*\[[ \t]*[\r\n]/.test(text))
    throw new InputError(`${name} is one JSON array. Give JSON Lines: one object on each line.`);
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    const place = `${name} line ${index + 1}`;
    return line.trim() ? [{ place, text: line, value: withPlace(place, () => validate(schema, parseJson(line))) }] : [];
  });
}

const writeReasons: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is full',
  EFBIG: 'the file is larger than this system allows',
  EACCES: 'permission denied',
  EROFS: 'the file system is read-only',
  EISDIR: 'it is a folder',
};

export function cannotWrite(path: string, error: unknown): RunError {
  const { code = '' } = error as NodeJS.ErrnoException;
  return new RunError(`Cannot write ${path}: ${writeReasons[code] ?? messageOf(error)}.`, { cause: error });
}

/** A reader sees the old file or the new one, never a part. A link stays a link, and a device or a pipe is not replaced. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  const target = realPath(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    if (isStream(target)) {
      writeFileSync(target, content);
      return;
    }
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, content, { flush: true });
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw cannotWrite(path, error);
  }
}

/** Removes what a process that was killed in `writeWhole` left in a folder: of these files, or else of any. */
export function removeDrafts(folder: string, names?: string[]): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of readdirSync(folder)) {
    const name = /^(.+)\.\d+\.tmp$/.exec(entry)?.[1];
    if (name && (!names || names.includes(name))) rmSync(join(folder, entry), { force: true });
  }
}
