/**
 * Keys and values in this process's memory. Each token has a block of its own. The tokens that a pass looks at are also
 * laid side by side in a window, in any order, where they stay for the next pass: only what changed is copied.
 */

import { range } from '../../core/lists.ts';
import type { Architecture } from '../families/architecture.ts';
import { floatsOf, type Operand } from '../runtime/session.ts';
import { type CachedPast, type KeyValueStore, pastInputs } from './store.ts';
import type { TokenNode } from './trie.ts';

export class HostStore implements KeyValueStore {
  private readonly blocks = new Map<TokenNode, Float32Array>();
  /** Reused, because the garbage collector is slow to notice large buffers. */
  private readonly spare: Float32Array[] = [];
  private readonly width: number;
  private window: Float32Array[];
  private columns: (TokenNode | undefined)[] = [undefined];

  constructor(private readonly model: Architecture) {
    this.width = model.kvHeads * model.headSize;
    this.window = range(2 * model.layers).map(() => new Float32Array(0));
  }

  gather(seen: Set<TokenNode>): CachedPast {
    const { width } = this;
    const count = seen.size + 1;
    if (count * width > this.window[0].length) {
      // Pages that are never written cost nothing, so the window grows in large steps.
      this.window = this.window.map(() => new Float32Array(Math.max(4096, 2 * count) * width));
      this.columns = [undefined];
    }
    const placed = new Set(this.columns.slice(0, count));
    const missing = [...seen].filter((node) => !placed.has(node));
    this.columns = range(count).map((column) => {
      const there = this.columns[column];
      if (column === 0 || (there && seen.has(there))) return there;
      const node = missing.pop() as TokenNode;
      const block = this.blocks.get(node) as Float32Array;
      this.window.forEach((plane, index) => {
        plane.set(block.subarray(index * width, (index + 1) * width), column * width);
      });
      return node;
    });
    const shape = [count, this.model.kvHeads, this.model.headSize];
    const planes = this.window.map((plane) => ({ data: plane.subarray(0, count * width), shape }));
    return { inputs: pastInputs(planes), columns: this.columns };
  }

  keep(fresh: TokenNode[], present: Operand[]): void {
    const { width } = this;
    const planes = present.map(floatsOf);
    fresh.forEach((node, token) => {
      if (this.blocks.has(node)) return;
      const block = this.spare.pop() ?? new Float32Array(planes.length * width);
      planes.forEach((plane, index) => {
        block.set(plane.subarray(token * width, (token + 1) * width), index * width);
      });
      this.blocks.set(node, block);
    });
  }

  forget(nodes: TokenNode[]): void {
    for (const node of nodes) {
      const block = this.blocks.get(node);
      if (block) this.spare.push(block);
      this.blocks.delete(node);
    }
  }
}
