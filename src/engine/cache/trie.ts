/** Which tokens have been computed: a trie of sequences, which forgets the least recently used. */
import type { PassToken } from '../inputs.ts';
import type { TokenOdds } from '../protocol.ts';

/** A place in the ring of nodes by use. Taking a key out of a Set and putting it back gets slower each time. */
interface Link {
  older?: Link;
  newer?: Link;
}

export interface TokenNode extends PassToken, Link {
  parent?: TokenNode;
  children: Map<number, TokenNode>;
  /** Whether its keys and values are stored. */
  computed: boolean;
  /** What is known of the next token, so that a question asked again needs no pass. */
  next?: { top: readonly TokenOdds[]; logprobs: Map<number, number> };
}

function join(older: Link, newer: Link): void {
  older.newer = newer;
  newer.older = older;
}

export class TokenTrie {
  size = 0;
  /** Under LongRoPE a long sequence shares no token with a short one, so each kind has its own roots. */
  private readonly roots = { short: new Map<number, TokenNode>(), long: new Map<number, TokenNode>() };
  /** After it comes the least recently used. A node always stands before its parent, so leaves go first. */
  private readonly start: Link = {};

  constructor() {
    join(this.start, this.start);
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
      const node = path[index];
      if (node.older && node.newer) join(node.older, node.newer);
      else this.size++;
      join(this.start.older as Link, node);
      join(node, this.start);
    }
  }

  /** Forgets down to `limit` tokens, and gives those that went. */
  trim(limit: number): TokenNode[] {
    const gone: TokenNode[] = [];
    for (; this.size > limit; this.size--) {
      const node = this.start.newer as TokenNode;
      join(this.start, node.newer as Link);
      node.older = undefined;
      node.newer = undefined;
      this.childrenOf(node.parent, node.inLongSequence).delete(node.id);
      gone.push(node);
    }
    return gone;
  }

  private childrenOf(parent: TokenNode | undefined, inLongSequence: boolean): Map<number, TokenNode> {
    return parent?.children ?? (inLongSequence ? this.roots.long : this.roots.short);
  }
}
