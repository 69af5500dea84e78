/** Which tokens have been computed: a trie of sequences, which forgets the least recently used. */
import type { Candidate } from '../protocol.ts';

export interface TokenNode {
  id: number;
  position: number;
  parent?: TokenNode;
  children: Map<number, TokenNode>;
  /** Whether its keys and values are stored. */
  computed: boolean;
  /** What is known of the next token, so that a question asked again needs no pass. */
  next?: { top: readonly Candidate[]; logprobs: Map<number, number> };
}

export class TokenTrie {
  private readonly roots = new Map<number, TokenNode>();
  /** The least recently used first. A node always stands before its parent, so leaves go first. */
  private readonly byUse = new Set<TokenNode>();

  get size(): number {
    return this.byUse.size;
  }

  /** The nodes along a sequence, made where they are missing. */
  path(ids: Int32Array): TokenNode[] {
    let parent: TokenNode | undefined;
    return Array.from(ids, (id, position) => {
      const siblings = parent?.children ?? this.roots;
      const node = siblings.get(id) ?? { id, position, parent, children: new Map(), computed: false };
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
      (node.parent?.children ?? this.roots).delete(node.id);
      gone.push(node);
    }
    return gone;
  }
}
