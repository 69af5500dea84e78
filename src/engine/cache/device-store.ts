/** Keys and values that never leave the GPU: only their slot numbers are known here. */
import { range } from '../../core/lists.ts';
import type { Plane } from '../families/shapes.ts';
import { dispose, indices, type Operand, type Output, type Resident } from '../runtime/session.ts';
import { blanksOf, type CachedPast, type KeyValueStore, pastInputs } from './store.ts';
import type { TokenNode } from './trie.ts';

/** Slot 0 is the blank, and these follow it in order. */
function slotsFor(nodes: TokenNode[]): Map<TokenNode, number> {
  return new Map(nodes.map((node, index) => [node, index + 1]));
}

export class DeviceStore implements KeyValueStore {
  private stored: Operand[];
  /** A pass packs the live slots together and appends its own tokens. */
  private slots = new Map<TokenNode, number>();

  constructor(private readonly planes: Plane[]) {
    this.stored = blanksOf(planes);
  }

  gather(seen: Set<TokenNode>, fresh: number): CachedPast {
    const packed = slotsFor([...this.slots.keys()]);
    const appended = range(fresh).map((token) => packed.size + 1 + token);
    const inputs = {
      ...pastInputs(this.planes, this.stored),
      seen: indices([0, ...[...seen].map((node) => packed.get(node) as number), ...appended]),
      kept: indices([0, ...this.slots.values()]),
    };
    return { inputs, columns: [undefined, ...seen] };
  }

  keep(fresh: TokenNode[], present: Output[]): void {
    this.slots = slotsFor([...this.slots.keys(), ...fresh]);
    for (const plane of this.stored) dispose(plane);
    this.stored = present as Resident[];
  }

  forget(nodes: TokenNode[]): void {
    for (const node of nodes) this.slots.delete(node);
  }
}
