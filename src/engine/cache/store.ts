import ort, { type Tensor } from 'onnxruntime-node';
import { range } from '../../core/lists.ts';
import type { Architecture } from '../families/architecture.ts';
import { type CacheSite, pastName } from '../graph/attention.ts';
import { indices } from '../network.ts';
import type { TokenNode } from './trie.ts';

/** The graph's inputs for the past, and the token behind each of their columns. */
export interface CachedPast {
  inputs: Record<string, Tensor>;
  /** Column 0 is a blank that nothing sees, so that no tensor is ever empty. */
  columns: (TokenNode | undefined)[];
}

/** Holds the keys and values of the trie's tokens. */
export interface KeyValueStore {
  gather(seen: Set<TokenNode>): CachedPast;
  /** Takes the outputs of the pass that computed `fresh`. */
  keep(fresh: TokenNode[], present: Tensor[]): void;
  forget(nodes: TokenNode[]): void;
}

export function pastInputs(planes: Tensor[]): Record<string, Tensor> {
  return Object.fromEntries(planes.map((tensor, plane) => [pastName(plane), tensor]));
}

export function blankPlanes({ layers, kvHeads, headSize }: Architecture): Tensor[] {
  return range(2 * layers).map(() => new ort.Tensor(new Float32Array(kvHeads * headSize), [1, kvHeads, headSize]));
}

/** The inputs of a pass that has no past. */
export function blankPast(model: Architecture, site: CacheSite): Record<string, Tensor> {
  return { ...pastInputs(blankPlanes(model)), ...(site === 'device' && { seen: indices([0]), kept: indices([0]) }) };
}
