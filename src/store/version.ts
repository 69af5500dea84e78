import { InputError } from '../core/errors.ts';

/** Checks a stored file's own word on what it is, before anything else is asked of it. */
export function checkFormat(value: unknown, format: string, version: number, what: string): void {
  const stated = (value ?? {}) as { format?: unknown; version?: unknown };
  if (stated.format !== format) throw new InputError(`this is not ${what}.`);
  if (typeof stated.version === 'number' && stated.version > version) {
    throw new InputError(
      `this is ${format} version ${stated.version}, from a newer Backfire; this one reads up to version ${version}. Upgrade to open it.`,
    );
  }
}
