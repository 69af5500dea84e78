/**
 * Planes of the cache in this process's memory. Each token has a block of its own. The tokens that a pass looks at are
 * also laid side by side in a window, in any order, where they stay for the next pass: only what changed is copied.
 */

import { range, sum } from '../../core/lists.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import type { Plane } from '../families/shapes.ts';
import type { Output } from '../runtime/session.ts';
import { type CachedPast, type KeyValueStore, pastInputs } from './store.ts';
import type { TokenNode } from './trie.ts';

export class HostStore implements KeyValueStore {
  private readonly blocks = new Map<TokenNode, Float32Array>();
  /** Reused, because the garbage collector is slow to notice large buffers. */
  private readonly spare: Float32Array[] = [];
  /** Where each plane lies in a block. */
  private readonly places: { start: number; width: number }[];
  private readonly blockSize: number;
  private window: Float32Array[] = [];
  private room = 0;
  private columns: (TokenNode | undefined)[] = [undefined];

  constructor(
    private readonly planes: Plane[],
    /** The window's first size, in tokens. Pages that are never written cost nothing, so it may be large. */
    private readonly firstRoom: number = 4096,
  ) {
    const widths = planes.map(({ shape }) => elementCount(shape));
    this.places = widths.map((width, plane) => ({ start: sum(widths.slice(0, plane)), width }));
    this.blockSize = sum(widths);
  }

  gather(seen: Set<TokenNode>): CachedPast {
    const { places } = this;
    const count = seen.size + 1;
    if (count > this.room) {
      this.room = Math.max(this.firstRoom, 2 * count);
      this.window = places.map(({ width }) => new Float32Array(this.room * width));
      this.columns = [undefined];
    }
    const placed = new Set(this.columns.slice(0, count));
    const missing = [...seen].filter((node) => !placed.has(node));
    this.columns = range(count).map((column) => {
      const there = this.columns[column];
      if (column === 0 || (there && seen.has(there))) return there;
      const node = missing.pop() as TokenNode;
      const block = this.blocks.get(node) as Float32Array;
      places.forEach(({ start, width }, plane) => {
        this.window[plane].set(block.subarray(start, start + width), column * width);
      });
      return node;
    });
    const tensors = this.planes.map(({ shape }, plane) => ({
      data: this.window[plane].subarray(0, count * places[plane].width),
      shape: [count, ...shape],
    }));
    return { inputs: pastInputs(this.planes, tensors), columns: this.columns };
  }

  keep(fresh: TokenNode[], present: Output[]): void {
    const outputs = present as Float32Array[];
    fresh.forEach((node, token) => {
      if (this.blocks.has(node)) return;
      const block = this.spare.pop() ?? new Float32Array(this.blockSize);
      this.places.forEach(({ start, width }, plane) => {
        block.set(outputs[plane].subarray(token * width, (token + 1) * width), start);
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
