/**
 * A pass as its recurrent layers take it: chains side by side, each from a stored state to a leaf, or to a stop, which is
 * a token whose state is kept. A token before a branch lies on several chains. Only the recurrence itself is repeated for
 * it, and not its products with the weights.
 */
import type { TokenNode } from './cache/trie.ts';
import type { ChainLayout } from './mixer-inputs.ts';

/** Each holds a state of its own while a layer runs. */
const MOST_CHAINS = 32;

/** Steps that repeat a token or pad a short chain. So many cost about as much as one more pass. */
const MOST_SPARE_STEPS = 256;

export class Chains {
  private readonly all: TokenNode[][] = [];
  /** With the chain that ends at each. */
  readonly stops = new Map<TokenNode, TokenNode[]>();
  private readonly chainOf = new Map<TokenNode, TokenNode[]>();
  private longest = 0;

  constructor(private readonly mostStops: number) {}

  /** The tokens whose stored states the chains start from. */
  get starts(): Set<TokenNode> {
    return new Set(this.all.flatMap(([first]) => first.parent ?? []));
  }

  hasRoomFor(node: TokenNode): boolean {
    if (this.stops.size >= this.mostStops) return false;
    if (this.chainOf.has(node)) return true;
    const before = this.upTo(node.parent);
    const count = this.all.length + (this.openChainAt(node.parent) ? 0 : 1);
    const steps = count * Math.max(this.longest, before.length + 1);
    return count <= MOST_CHAINS && steps - (this.chainOf.size + 1) <= MOST_SPARE_STEPS;
  }

  /** Its parent is in the pass already, or has a stored state. */
  add(node: TokenNode): void {
    if (this.chainOf.has(node)) return;
    const chain = this.openChainAt(node.parent) ?? this.branchAt(node.parent);
    chain.push(node);
    this.chainOf.set(node, chain);
    this.longest = Math.max(this.longest, chain.length);
  }

  /** Does nothing for a token outside the pass. */
  stopAt(node: TokenNode): void {
    if (this.chainOf.has(node) && !this.stops.has(node))
      this.stops.set(node, this.openChainAt(node) ?? this.branchAt(node));
  }

  /** By the order of the pass's tokens and of the states that it is given. */
  laidOut(tokens: TokenNode[], starts: (TokenNode | undefined)[]): ChainLayout {
    const indexOf = new Map(tokens.map((node, index) => [node, index]));
    return {
      starts: starts.length,
      chains: this.all.map((chain) => ({
        start: starts.indexOf(chain[0].parent),
        tokens: chain.map((node) => indexOf.get(node) as number),
      })),
      stops: [...this.stops.values()].map((chain) => this.all.indexOf(chain)),
    };
  }

  /** The chain that ends at this token and may go on. */
  private openChainAt(node: TokenNode | undefined): TokenNode[] | undefined {
    const chain = node && this.chainOf.get(node);
    return chain?.at(-1) === node && node && !this.stops.has(node) ? chain : undefined;
  }

  private upTo(node: TokenNode | undefined): TokenNode[] {
    const chain = node && this.chainOf.get(node);
    return chain ? chain.slice(0, chain.indexOf(node) + 1) : [];
  }

  private branchAt(node: TokenNode | undefined): TokenNode[] {
    const chain = this.upTo(node);
    this.all.push(chain);
    return chain;
  }
}
