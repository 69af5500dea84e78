/** The fast path: requests merged into a trie, packed into passes, over a cache. `plain.ts` is its oracle. */
import { commonPrefix, range } from '../core/lists.ts';
import { DeviceStore } from './cache/device-store.ts';
import { HostStore } from './cache/host-store.ts';
import type { KeyValueStore } from './cache/store.ts';
import { type TokenNode, TokenTrie } from './cache/trie.ts';
import { bytesPerToken, weightBytes } from './memory.ts';
import type { Network } from './network.ts';
import type { EngineSettings, Request, Row } from './protocol.ts';
import { recall, TreePass } from './tree-pass.ts';

/** Reading the weights makes any pass on the CPU cost about as much as this many more tokens. */
const PASS_COST_IN_TOKENS = 12;

function byTokens(a: Int32Array, b: Int32Array): number {
  const shared = commonPrefix(a, b);
  return (a[shared] ?? -1) - (b[shared] ?? -1);
}

export class Scorer {
  readonly counts = { passes: 0, tokens: 0, rows: 0 };
  private readonly trie = new TokenTrie();
  private readonly store: KeyValueStore;
  private readonly cacheTokens: number;
  private readonly passTokens: number;
  private readonly passRows: number;
  /** How many masked token pairs cost as much as one more pass. */
  private readonly wasteLimit: number;

  constructor(
    private readonly network: Network,
    { device, cacheBytes }: EngineSettings,
  ) {
    const { model, site } = network;
    this.store = site === 'host' ? new HostStore(model) : new DeviceStore(model);
    this.cacheTokens = Math.floor(cacheBytes / bytesPerToken(model));
    this.passTokens = device === 'cpu' ? 192 : 512;
    // Keeps a pass's logits near 32 MB, whatever the vocabulary.
    this.passRows = Math.ceil(2 ** 23 / model.vocabulary);
    const pairsPerToken = weightBytes(model) / 4 / (2 * model.layers * model.heads * model.headSize);
    this.wasteLimit = device === 'cpu' ? PASS_COST_IN_TOKENS * pairsPerToken : Number.POSITIVE_INFINITY;
  }

  get cachedBytes(): number {
    return this.trie.size * bytesPerToken(this.network.model);
  }

  /** `onPass` hears how many requests are done, and may throw to cancel. */
  async run(requests: Request[], onPass: (done: number) => void): Promise<Row[][]> {
    const answers: Row[][] = requests.map(() => []);
    // In sorted order the trie is walked depth first, so a shared prefix is still cached when it is next needed.
    const order = range(requests.length).sort((a, b) => byTokens(requests[a].ids, requests[b].ids));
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
      const { ids, wants } = requests[index];
      const path = this.trie.path(ids);
      this.trie.touch(path);
      longest = path.length;
      if (this.wasted(pass, path) > this.wasteLimit) await flush(done, path.length);
      let next = 0;
      for (const node of path) {
        const slot = next;
        const want = wants[slot]?.at === node.position ? wants[next++] : undefined;
        const known = want && recall(node, want);
        const answer = (row: Row): void => {
          answers[index][slot] = row;
        };
        if (known) answer(known);
        else if (want || !node.computed) pass.add(node, want && { want, answer });
        if (pass.fresh.size >= this.passTokens || pass.rows >= this.passRows) await flush(done, path.length);
      }
    }
    await flush(requests.length, longest);
    return answers;
  }

  /** The token pairs that attention would compute only to mask them, were `path` to join the pass. */
  private wasted(pass: TreePass, path: TokenNode[]): number {
    const apart = path.filter((node) => !pass.involved.has(node));
    const added = Math.min(apart.filter(({ computed }) => !computed).length, this.passTokens - pass.fresh.size);
    const strangers = pass.involved.size - (path.length - apart.length);
    return added * strangers + pass.fresh.size * apart.filter(({ computed }) => computed).length;
  }
}
