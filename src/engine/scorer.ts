/** The fast path: requests merged into a trie, packed into passes, over a cache. `plain.ts` is its oracle. */

import { commonPrefix, compareSequences, range, sum } from '../core/lists.ts';
import { DeviceStore } from './cache/device-store.ts';
import { HostStore } from './cache/host-store.ts';
import { StateStore } from './cache/states.ts';
import type { KeyValueStore } from './cache/store.ts';
import { type TokenNode, TokenTrie } from './cache/trie.ts';
import { FLOATS_AIMED_AT, widestPlane } from './devices/buffers.ts';
import { planesOf, recurrenceOf, statePlanesOf, widthsOf } from './families/shapes.ts';
import { isLongSequence } from './inputs.ts';
import { bytesPerToken, entryBytes, parameterCount, TOKENS_PER_STATE } from './memory.ts';
import type { Network } from './network.ts';
import type { Distribution, Placement, Request } from './protocol.ts';
import { type PendingWant, TreePass, unanswered } from './tree-pass.ts';

export const GPU_PASS_TOKENS = 512;

/**
 * How many tokens a pass takes, and how many more it costs as much as, for reading the weights at all. Weights that are
 * widened in each pass, by our kernels or the runtime's, cost more, so such passes are wider.
 */
function passSize({ device, widen }: Placement): { tokens: number; cost: number } {
  if (device !== 'cpu') return { tokens: GPU_PASS_TOKENS, cost: Number.POSITIVE_INFINITY };
  return widen ? { tokens: 192, cost: 12 } : { tokens: 448, cost: 24 };
}

/** For each of the sorted sequences, the positions of the last tokens that it shares with later ones. */
function branchPoints(sorted: Int32Array[]): number[][] {
  const points: number[][] = sorted.map(() => []);
  for (let index = sorted.length - 2; index >= 0; index--) {
    const last = commonPrefix(sorted[index], sorted[index + 1]) - 1;
    points[index] = [...points[index + 1].filter((position) => position < last), last];
  }
  return points;
}

export class Scorer {
  readonly counts = { passes: 0, tokens: 0, rows: 0 };
  private readonly trie = new TokenTrie();
  private readonly store: KeyValueStore;
  /** Only for a model with recurrent layers. */
  private readonly states?: StateStore;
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
    this.store = site === 'host' ? new HostStore(planesOf(model)) : new DeviceStore(planesOf(model));
    this.cacheTokens = Math.floor(Math.min(cacheBytes / bytesPerToken(model), floatsInBuffer / widestPlane(model)));
    if (recurrenceOf(model))
      this.states = new StateStore(statePlanesOf(model), Math.floor(this.cacheTokens / TOKENS_PER_STATE));
    // Keeps a pass's logits near 32 MB, whatever the vocabulary.
    this.passRows = Math.ceil(2 ** 23 / model.vocabulary);
    this.pairLimit = floatsInBuffer / model.heads;
    const queryWidths = model.attends.map((attends, layer) => (attends ? widthsOf(model, 'output', layer).inputs : 0));
    this.pairsPerToken = parameterCount(model) / (2 * sum(queryWidths));
  }

  private get passTokens(): number {
    return passSize(this.network.placement).tokens;
  }

  /** How many masked token pairs cost as much as one more pass. */
  private get wasteLimit(): number {
    return passSize(this.network.placement).cost * this.pairsPerToken;
  }

  get cachedBytes(): number {
    const { model } = this.network;
    return this.trie.size * entryBytes(planesOf(model)) + (this.states?.size ?? 0) * entryBytes(statePlanesOf(model));
  }

  /** `onPass` hears how many requests are done, and may throw to cancel. */
  async run(requests: Request[], onPass: (done: number) => void): Promise<Distribution[][]> {
    const answers: Distribution[][] = requests.map(() => []);
    // In sorted order the trie is walked depth first, so a shared prefix is still cached when it is next needed.
    const order = range(requests.length).sort((a, b) => compareSequences(requests[a].ids, requests[b].ids));
    const branches = this.states ? branchPoints(order.map((index) => requests[index].ids)) : [];
    let pass = new TreePass(this.store, this.states);
    const flush = async (done: number, underWay: number, resumeAt?: TokenNode): Promise<void> => {
      if (pass.fresh.size > 0) await pass.run(this.network, resumeAt);
      this.counts.passes += Math.min(pass.fresh.size, 1);
      this.counts.tokens += pass.fresh.size;
      this.counts.rows += pass.rows;
      // The sequence under way was touched last, and stays even if it alone is over the limit.
      const gone = this.trie.trim(Math.max(this.cacheTokens, underWay));
      this.store.forget(gone);
      this.states?.forget(gone);
      pass = new TreePass(this.store, this.states);
      onPass(done);
    };
    let longest = 0;
    for (const [done, index] of order.entries()) {
      const { ids, wants, hidden } = requests[index];
      const path = this.trie.path(ids, isLongSequence(this.network.model, ids.length), hidden);
      this.trie.touch(path);
      this.states?.touch(path);
      longest = path.length;
      if (this.isBetterApart(pass, path)) await flush(done, path.length);
      const questions = unanswered(path, wants, answers[index]);
      for (const node of this.toCompute(pass, path, questions)) {
        if (pass.chains?.hasRoomFor(node) === false) await flush(done, path.length, node.parent);
        pass.add(node, questions.get(node));
        // Later requests leave from the branch points, old or to come, and from the end of a context.
        const isBranchPoint = node.children.size > 1 || branches[done]?.includes(node.position);
        if (isBranchPoint || node.position === wants[0]?.at) pass.chains?.stopAt(node);
        if (this.isFull(pass)) await flush(done, path.length, node);
      }
    }
    await flush(requests.length, longest);
    return answers;
  }

  /** The tokens of `path` that are new or asked about, and those that a recurrence must go through again to reach them. */
  private toCompute(pass: TreePass, path: TokenNode[], questions: Map<TokenNode, PendingWant>): TokenNode[] {
    const { states } = this;
    const needed = path.filter((node) => questions.has(node) || !(node.computed || pass.fresh.has(node)));
    if (!states || needed.length === 0) return needed;
    const mayFollow = (node: TokenNode): boolean => states.has(node) || pass.fresh.has(node);
    const from = path.slice(0, needed[0].position).findLastIndex(mayFollow) + 1;
    return path.slice(from, needed[needed.length - 1].position + 1);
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
