/** Converted weights are kept on disk, so that a model is converted once and then only mapped. */
import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint } from '../../core/hash.ts';
import { sum } from '../../core/lists.ts';
import { lockNow, withLock } from '../../core/lock.ts';
import { cacheFolder } from '../../core/paths.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import type { Architecture } from '../families/architecture.ts';
import type { EngineSettings, OnProgress } from '../protocol.ts';
import { planWeights, type WeightPlan } from './plan.ts';

/** A sweep over many checkpoints must not fill the disk: past this, the least recently used files go. */
const KEPT_BYTES = 20e9;

export function weightsFolder(): string {
  return cacheFolder('weights-v1');
}

export function keptWeights(): { path: string; size: number; usedAt: number }[] {
  const names = existsSync(weightsFolder()) ? readdirSync(weightsFolder()) : [];
  return names.flatMap((name) => {
    const path = join(weightsFolder(), name);
    const stats = /\.f32(\.part)?$/.test(name) ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return stats ? [{ path, size: stats.size, usedAt: stats.mtimeMs }] : [];
  });
}

function lockOf(path: string): string {
  return path.replace(/\.f32(\.part)?$/, '.lock');
}

function makeRoom(bytes: number): void {
  const kept = keptWeights().sort((a, b) => a.usedAt - b.usedAt);
  let total = bytes + sum(kept.map(({ size }) => size));
  for (const { path, size } of kept) {
    const unlock = total > KEPT_BYTES ? lockNow(lockOf(path)) : undefined;
    if (!unlock) continue;
    rmSync(path, { force: true });
    unlock();
    total -= size;
  }
}

async function convert(
  path: string,
  model: Architecture,
  plan: WeightPlan,
  settings: EngineSettings,
  onProgress: OnProgress,
): Promise<void> {
  const { openWeights } = await import('./reader.ts');
  const reader = await openWeights(model, settings.folder, settings.adapter);
  const total = sum([...plan.values()].map(({ shape }) => 4 * elementCount(shape)));
  makeRoom(total);
  const part = `${path}.part`;
  const file = await open(part, 'w');
  try {
    for (const weight of plan.values()) {
      onProgress({ stage: 'convert', done: Math.min(weight.offset, total), total });
      const { buffer } = reader.read(weight);
      for (let done = 0; done < buffer.byteLength; ) {
        const piece = new Uint8Array(buffer, done, Math.min(buffer.byteLength - done, 2 ** 30));
        done += (await file.write(piece, 0, piece.length, weight.offset + done)).bytesWritten;
      }
    }
    reader.checkAllRead();
    await file.sync();
  } catch (error) {
    await file.close();
    rmSync(part);
    throw error;
  }
  await file.close();
  renameSync(part, path);
}

/** Converts the weights unless they are on disk, and keeps other processes from removing them during `use`. */
export async function withWeights<T>(
  model: Architecture,
  settings: EngineSettings,
  onProgress: OnProgress,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const plan = planWeights(model);
  const path = join(weightsFolder(), `${fingerprint([settings.revision, model.norm, [...plan]])}.f32`);
  const useIfThere = async (): Promise<[T] | undefined> => {
    if (!existsSync(path)) return undefined;
    utimesSync(path, new Date(), new Date());
    return [await use(path)];
  };
  // Loading shares the lock, so that processes which start together do not wait for one another.
  for (;;) {
    const used = await withLock(lockOf(path), useIfThere, true);
    if (used) return used[0];
    await withLock(lockOf(path), async () =>
      existsSync(path) ? undefined : convert(path, model, plan, settings, onProgress),
    );
  }
}
