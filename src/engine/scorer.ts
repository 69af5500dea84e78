/** The fast path: requests merged into a trie, packed into passes, over a cache. `plain.ts` is its oracle. */

import { compareSequences, range } from '../core/lists.ts';
import { DeviceStore } from './cache/device-store.ts';
import { HostStore } from './cache/host-store.ts';
import type { KeyValueStore } from './cache/store.ts';
import { type TokenNode, TokenTrie } from './cache/trie.ts';
import { FLOATS_AIMED_AT } from './devices/buffers.ts';
import { isLongSequence } from './inputs.ts';
import { bytesPerToken, parameterCount } from './memory.ts';
import type { Network } from './network.ts';
import type { Distribution, Placement, Request } from './protocol.ts';
import { recall, TreePass } from './tree-pass.ts';

export const GPU_PASS_TOKENS = 512;

/**
 * How many tokens a pass takes, and how many more it costs as much as, for reading the weights at all. Widening them
 * in each pass doubles that cost, so such passes are wider, though more of their attention is masked.
 */
function passSize({ device, widen }: Placement): { tokens: number; cost: number } {
  if (device !== 'cpu') return { tokens: GPU_PASS_TOKENS, cost: Number.POSITIVE_INFINITY };
  return widen ? { tokens: 192, cost: 12 } : { tokens: 448, cost: 24 };
}

export class Scorer {
  readonly counts = { passes: 0, tokens: 0, rows: 0 };
  private readonly trie = new TokenTrie();
  private readonly store: KeyValueStore;
  private readonly cacheTokens: number;
  private readonly passRows: number;
  /** How many pairs of attention cost as much as one token's products with the weights. */
  private readonly pairsPerToken: number;
  /** The most pairs of a token and a column that a pass may have. */
  private readonly pairLimit: number;

  constructor(
    /** It may be replaced by another of the same model on the CPU, whose cache lies outside it. */
    public network: Network,
    cacheBytes: number,
  ) {
    const { model, site, placement } = network;
    const floatsInBuffer = placement.device === 'webgpu' ? FLOATS_AIMED_AT : Number.POSITIVE_INFINITY;
    this.store = site === 'host' ? new HostStore(model) : new DeviceStore(model);
    this.cacheTokens = Math.floor(
      Math.min(cacheBytes / bytesPerToken(model), floatsInBuffer / (model.kvHeads * model.headSize)),
    );
    // Keeps a pass's logits near 32 MB, whatever the vocabulary.
    this.passRows = Math.ceil(2 ** 23 / model.vocabulary);
    this.pairLimit = floatsInBuffer / model.heads;
    this.pairsPerToken = parameterCount(model) / (2 * model.layers * model.heads * model.headSize);
  }

  private get passTokens(): number {
    return passSize(this.network.placement).tokens;
  }

  /** How many masked token pairs cost as much as one more pass. */
  private get wasteLimit(): number {
    return passSize(this.network.placement).cost * this.pairsPerToken;
  }

  get cachedBytes(): number {
    return this.trie.size * bytesPerToken(this.network.model);
  }

  /** `onPass` hears how many requests are done, and may throw to cancel. */
  async run(requests: Request[], onPass: (done: number) => void): Promise<Distribution[][]> {
    const answers: Distribution[][] = requests.map(() => []);
    // In sorted order the trie is walked depth first, so a shared prefix is still cached when it is next needed.
    const order = range(requests.length).sort((a, b) => compareSequences(requests[a].ids, requests[b].ids));
    let pass = new TreePass();
    const flush = async (done: number, underWay: number): Promise<void> => {
      if (pass.fresh.size > 0) await pass.run(this.network, this.store);
      this.counts.passes += Math.min(pass.fresh.size, 1);
      this.counts.tokens += pass.fresh.size;
      this.counts.rows += pass.rows;
      // The sequence under way was touched last, and stays even if it alone is over the limit.
      this.store.forget(this.trie.trim(Math.max(this.cacheTokens, underWay)));
      pass = new TreePass();
      onPass(done);
    };
    let longest = 0;
    for (const [done, index] of order.entries()) {
      const { ids, wants, hidden } = requests[index];
      const path = this.trie.path(ids, isLongSequence(this.network.model, ids.length), hidden);
      this.trie.touch(path);
      longest = path.length;
      if (this.isBetterApart(pass, path)) await flush(done, path.length);
      let next = 0;
      for (const node of path) {
        const slot = next;
        const want = wants[slot]?.at === node.position ? wants[next++] : undefined;
        const known = want && recall(node, want);
        const answer = (row: Distribution): void => {
          answers[index][slot] = row;
        };
        if (known) answer(known);
        else if (want || !node.computed) pass.add(node, want && { want, answer });
        if (this.isFull(pass)) await flush(done, path.length);
      }
    }
    await flush(requests.length, longest);
    return answers;
  }

  private isFull({ fresh, involved, rows }: TreePass): boolean {
    return fresh.size >= this.passTokens || rows >= this.passRows || fresh.size * involved.size >= this.pairLimit;
  }

  /** Were `path` to join the pass, attention would compute too many pairs, or too many only to mask them. */
  private isBetterApart(pass: TreePass, path: TokenNode[]): boolean {
    const apart = path.filter((node) => !pass.involved.has(node));
    const added = Math.min(apart.filter(({ computed }) => !computed).length, this.passTokens - pass.fresh.size);
    const strangers = pass.involved.size - (path.length - apart.length);
    const wasted = added * strangers + pass.fresh.size * apart.filter(({ computed }) => computed).length;
    return wasted > this.wasteLimit || pass.fresh.size * (pass.involved.size + apart.length) > this.pairLimit;
  }
}
