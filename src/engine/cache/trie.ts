/** Which tokens have been computed: a trie of sequences, which forgets the least recently used. */
import { groupBy } from '../../core/lists.ts';
import type { PassToken } from '../inputs.ts';
import type { HiddenTokens, TokenOdds } from '../protocol.ts';

/** A place in the ring of nodes by use. Taking a key out of a Set and putting it back gets slower each time. */
interface Link {
  older?: Link;
  newer?: Link;
}

type Key = number | string;

export interface TokenNode extends PassToken, Link {
  parent?: TokenNode;
  /** Its id, and with that whatever is hidden from it on. So hiding makes a branch, and changes no other sequence's tokens. */
  key: Key;
  children: Map<Key, TokenNode>;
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
  private readonly roots = { short: new Map<Key, TokenNode>(), long: new Map<Key, TokenNode>() };
  /** After it comes the least recently used. A node always stands before its parent, so leaves go first. */
  private readonly start: Link = {};

  constructor() {
    join(this.start, this.start);
  }

  /** The nodes along a sequence, made where they are missing. */
  path(ids: Int32Array, inLongSequence: boolean, hidden: HiddenTokens[] = []): TokenNode[] {
    const hiddenFrom = groupBy(hidden, ({ since }) => since);
    let parent: TokenNode | undefined;
    return Array.from(ids, (id, position) => {
      const siblings = this.childrenOf(parent, inLongSequence);
      const added = hiddenFrom.get(position);
      const key = added ? JSON.stringify([id, added]) : id;
      const node = siblings.get(key) ?? {
        id,
        key,
        position,
        inLongSequence,
        hidden: added ? [...(parent?.hidden ?? []), ...added] : parent?.hidden,
        parent,
        children: new Map(),
        computed: false,
      };
      siblings.set(key, node);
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
      this.childrenOf(node.parent, node.inLongSequence).delete(node.key);
      gone.push(node);
    }
    return gone;
  }

  private childrenOf(parent: TokenNode | undefined, inLongSequence: boolean): Map<Key, TokenNode> {
    return parent?.children ?? (inLongSequence ? this.roots.long : this.roots.short);
  }
}
