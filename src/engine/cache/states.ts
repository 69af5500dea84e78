/**
 * The recurrent layers' states, kept after a few of the trie's tokens. One is as large as the keys and values of hundreds
 * of tokens, so any other token's is computed again from the nearest one before it. They stay in this process's memory
 * on every device.
 */
import type { Plane } from '../families/shapes.ts';
import type { Output } from '../runtime/session.ts';
import { HostStore } from './host-store.ts';
import type { CachedPast } from './store.ts';
import type { TokenNode } from './trie.ts';

function pathTo(node: TokenNode): TokenNode[] {
  const path: TokenNode[] = [];
  for (let up: TokenNode | undefined = node; up; up = up.parent) path.push(up);
  return path.reverse();
}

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

  /** A request goes on from the last state on its path, which so saves the whole path. The others save their own stretch. */
  touch(path: TokenNode[]): void {
    const held = path.filter((node) => this.has(node));
    for (const [index, node] of held.entries()) {
      const before = index === held.length - 1 ? undefined : held[index - 1];
      this.worth.set(node, this.floor + node.position - (before?.position ?? -1));
    }
  }

  gather(starts: Set<TokenNode>): CachedPast {
    return this.store.gather(starts);
  }

  /** Takes the outputs of the pass that computed these states, in the room of those worth least. `needed` stays. */
  keep(stops: TokenNode[], present: Output[], needed?: TokenNode): void {
    for (const node of stops) this.worth.set(node, this.floor);
    for (const node of stops) this.touch(pathTo(node));
    const cheapestFirst = [...this.worth]
      .filter(([node]) => node !== needed && !stops.includes(node))
      .sort(([, a], [, b]) => a - b);
    for (const [node, worth] of cheapestFirst.slice(0, Math.max(0, this.size - this.room))) {
      this.floor = Math.max(this.floor, worth);
      this.forget([node]);
    }
    this.store.keep(stops, present);
  }

  forget(nodes: TokenNode[]): void {
    for (const node of nodes) this.worth.delete(node);
    this.store.forget(nodes);
  }
}
