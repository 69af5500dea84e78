import { range } from '../../core/lists.ts';
import type { Architecture } from '../families/architecture.ts';
import { type CacheSite, pastName } from '../graph/attention.ts';
import { indices, type Operand } from '../runtime/session.ts';
import type { TokenNode } from './trie.ts';

/** The graph's inputs for the past, and the token behind each of their columns. */
export interface CachedPast {
  inputs: Record<string, Operand>;
  /** Column 0 is a blank that nothing sees, so that no tensor is ever empty. */
  columns: (TokenNode | undefined)[];
}

/** Holds the keys and values of the trie's tokens. */
export interface KeyValueStore {
  gather(seen: Set<TokenNode>): CachedPast;
  /** Takes the outputs of the pass that computed `fresh`. */
  keep(fresh: TokenNode[], present: Operand[]): void;
  forget(nodes: TokenNode[]): void;
}

export function pastInputs(planes: Operand[]): Record<string, Operand> {
  return Object.fromEntries(planes.map((tensor, plane) => [pastName(plane), tensor]));
}

export function blankPlanes({ layers, kvHeads, headSize }: Architecture): Operand[] {
  return range(2 * layers).map(() => ({ data: new Float32Array(kvHeads * headSize), shape: [1, kvHeads, headSize] }));
}

/** The inputs of a pass that has no past. */
export function blankPast(model: Architecture, site: CacheSite): Record<string, Operand> {
  return { ...pastInputs(blankPlanes(model)), ...(site === 'device' && { seen: indices([0]), kept: indices([0]) }) };
}
