/**
 * The recurrent layers' states, kept after a few of the trie's tokens. One is as large as the keys and values of hundreds
 * of tokens, so any other token's is computed again from the nearest one before it. They stay in this process's memory
 * on every device.
 */
import type { Plane } from '../families/shapes.ts';
import type { Operand } from '../runtime/session.ts';
import { HostStore } from './host-store.ts';
import type { CachedPast } from './store.ts';
import type { TokenNode } from './trie.ts';

export class StateStore {
  private readonly store: HostStore;
  /** The tokens that a state saves computing again, on top of what `floor` was when it was last on a request's path. */
  private readonly worth = new Map<TokenNode, number>();
  /** The worth of the last state to go. It only rises, so a state that nothing uses goes in the end. */
  private floor = 0;

  constructor(
    planes: Plane[],
    /** How many states it holds. Those of the latest pass stay even if they are more. */
    readonly room: number,
  ) {
    this.store = new HostStore(planes, 1);
  }

  get size(): number {
    return this.worth.size;
  }

  has(node: TokenNode): boolean {
    return this.worth.has(node);
  }

  touch(path: TokenNode[]): void {
    let previous = -1;
    for (const node of path) {
      if (!this.has(node)) continue;
      this.worth.set(node, this.floor + node.position - previous);
      previous = node.position;
    }
  }

  gather(starts: Set<TokenNode>): CachedPast {
    return this.store.gather(starts);
  }

  /** Takes the outputs of the pass that computed these states, in the room of those worth least. `needed` stays. */
  keep(stops: TokenNode[], present: Operand[], needed?: TokenNode): void {
    const added = stops.filter((node) => !this.has(node));
    const cheapestFirst = [...this.worth]
      .filter(([node]) => node !== needed && !stops.includes(node))
      .sort(([, a], [, b]) => a - b);
    for (const [node, worth] of cheapestFirst.slice(0, Math.max(0, this.size + added.length - this.room))) {
      this.floor = Math.max(this.floor, worth);
      this.forget([node]);
    }
    this.store.keep(stops, present);
    for (const node of added) {
      let previous = node.parent;
      while (previous && !this.has(previous)) previous = previous.parent;
      this.worth.set(node, this.floor + node.position - (previous?.position ?? -1));
    }
  }

  forget(nodes: TokenNode[]): void {
    for (const node of nodes) this.worth.delete(node);
    this.store.forget(nodes);
  }
}
