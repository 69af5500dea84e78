/** Keys and values that never leave the GPU: only their slot numbers are known here. */
import type { Architecture } from '../families/architecture.ts';
import { dispose, indices, type Operand } from '../runtime/session.ts';
import { blankPlanes, type CachedPast, type KeyValueStore, pastInputs } from './store.ts';
import type { TokenNode } from './trie.ts';

export class DeviceStore implements KeyValueStore {
  private planes: Operand[];
  /** Slot 0 is the blank. A pass packs the live slots together and appends its own tokens. */
  private slots = new Map<TokenNode, number>();

  constructor(model: Architecture) {
    this.planes = blankPlanes(model);
  }

  gather(seen: Set<TokenNode>): CachedPast {
    const inputs = {
      ...pastInputs(this.planes),
      seen: indices([0, ...[...seen].map((node) => this.slots.get(node) as number)]),
      kept: indices([0, ...this.slots.values()]),
    };
    return { inputs, columns: [undefined, ...seen] };
  }

  keep(fresh: TokenNode[], present: Operand[]): void {
    this.slots = new Map([...this.slots.keys(), ...fresh].map((node, index) => [node, index + 1]));
    for (const plane of this.planes) dispose(plane);
    this.planes = present;
  }

  forget(nodes: TokenNode[]): void {
    for (const node of nodes) this.slots.delete(node);
  }
}
