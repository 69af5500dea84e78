/** Which tokens have been computed: a trie of sequences, which forgets the least recently used. */
import type { PassToken } from '../inputs.ts';
import type { TokenOdds } from '../protocol.ts';

export interface TokenNode extends PassToken {
  parent?: TokenNode;
  children: Map<number, TokenNode>;
  /** Whether its keys and values are stored. */
  computed: boolean;
  /** What is known of the next token, so that a question asked again needs no pass. */
  next?: { top: readonly TokenOdds[]; logprobs: Map<number, number> };
}

export class TokenTrie {
  /** Under LongRoPE a long sequence shares no token with a short one, so each kind has its own roots. */
  private readonly roots = { short: new Map<number, TokenNode>(), long: new Map<number, TokenNode>() };
  /** The least recently used first. A node always stands before its parent, so leaves go first. */
  private readonly byUse = new Set<TokenNode>();

  get size(): number {
    return this.byUse.size;
  }

  /** The nodes along a sequence, made where they are missing. */
  path(ids: Int32Array, inLongSequence: boolean): TokenNode[] {
    let parent: TokenNode | undefined;
    return Array.from(ids, (id, position) => {
      const siblings = this.childrenOf(parent, inLongSequence);
      const node = siblings.get(id) ?? { id, position, inLongSequence, parent, children: new Map(), computed: false };
      siblings.set(id, node);
      parent = node;
      return node;
    });
  }

  touch(path: TokenNode[]): void {
    for (let index = path.length - 1; index >= 0; index--) {
      this.byUse.delete(path[index]);
      this.byUse.add(path[index]);
    }
  }

  /** Forgets down to `limit` tokens, and gives those that went. */
  trim(limit: number): TokenNode[] {
    const gone: TokenNode[] = [];
    for (const node of this.byUse) {
      if (this.byUse.size <= limit) break;
      this.byUse.delete(node);
      this.childrenOf(node.parent, node.inLongSequence).delete(node.id);
      gone.push(node);
    }
    return gone;
  }

  private childrenOf(parent: TokenNode | undefined, inLongSequence: boolean): Map<number, TokenNode> {
    return parent?.children ?? (inLongSequence ? this.roots.long : this.roots.short);
  }
}
