/** Sends sequences in the order, and at the pace, that lets a server's prefix cache do most of the work. */
import { commonPrefix, compareSequences, range } from '../../../core/lists.ts';

/** Lets so many pieces of work run at once, and the others wait their turn. */
export type Limiter = <T>(work: () => Promise<T>) => Promise<T>;

export function limiter(count: number): Limiter {
  const waiting: (() => void)[] = [];
  let free = count;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((turn) => waiting.push(turn));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/** Indices in sorted order, cut wherever a sequence shares less than half of itself with the one before. */
export function chainsOf(sequences: number[][]): number[][] {
  const chains: number[][] = [];
  let before: number[] = [];
  for (const index of range(sequences.length).sort((a, b) => compareSequences(sequences[a], sequences[b]))) {
    const ids = sequences[index];
    if (2 * commonPrefix(before, ids) < ids.length) chains.push([]);
    chains[chains.length - 1].push(index);
    before = ids;
  }
  return chains;
}

/**
 * Chains go side by side. Where each slot has its own cache, a chain keeps to one slot, a request at a time. Where the
 * cache is shared, a chain's first request fills it, and the others then go at once. After a failure nothing more is sent.
 */
export async function sendInOrder(
  sequences: number[][],
  send: (index: number) => Promise<void>,
  limit: Limiter,
  cacheIsShared: boolean,
): Promise<void> {
  let failed = false;
  const inTurn = (indices: number[]): Promise<void> =>
    limit(async () => {
      try {
        for (const index of indices) if (!failed) await send(index);
      } catch (error) {
        failed = true;
        throw error;
      }
    });
  async function sendChain(chain: number[]): Promise<void> {
    if (!cacheIsShared) return inTurn(chain);
    await inTurn(chain.slice(0, 1));
    await Promise.all(chain.slice(1).map((index) => inTurn([index])));
  }
  await Promise.all(chainsOf(sequences).map(sendChain));
}
