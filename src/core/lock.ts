/** Locks held by the operating system, which lets go of them however the process ends. */
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { tryLock, waitForLock } from 'fs-native-extensions';
import { cannotWrite } from './files.ts';

function openLock(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'a+');
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Gives the function that unlocks, or nothing when the lock is held. */
export function lockNow(path: string): (() => void) | undefined {
  const file = openLock(path);
  if (tryLock(file)) return () => closeSync(file);
  closeSync(file);
  return undefined;
}

export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const file = openLock(path);
  try {
    await waitForLock(file, { shared: false });
    return await work();
  } finally {
    closeSync(file);
  }
}
