import { createHash } from 'node:crypto';

/** Sixteen hex digits that identify a JSON value. */
export function fingerprint(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}
