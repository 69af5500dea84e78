import { range } from '../../core/lists.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import type { Architecture } from '../families/architecture.ts';
import { type Plane, planesOf, statePlanesOf } from '../families/shapes.ts';
import { type CacheSite, pastName } from '../graph/past.ts';
import { indices, type Operand, type Output } from '../runtime/session.ts';
import type { TokenNode } from './trie.ts';

/** The graph's inputs for the past, and the token behind each of their columns. */
export interface CachedPast {
  inputs: Record<string, Operand>;
  /** Column 0 is all zeros: attention never sees it, a convolution pads with it, and no tensor is ever empty. */
  columns: (TokenNode | undefined)[];
}

/** Holds the keys and values of the trie's tokens. */
export interface KeyValueStore {
  /** For a pass of `fresh` tokens. */
  gather(seen: Set<TokenNode>, fresh: number): CachedPast;
  /** Takes the outputs of the pass that computed `fresh`. */
  keep(fresh: TokenNode[], present: Output[]): void;
  forget(nodes: TokenNode[]): void;
}

export function pastInputs(planes: Plane[], operands: Operand[]): Record<string, Operand> {
  return Object.fromEntries(planes.map((plane, index) => [pastName(plane), operands[index]]));
}

/** One entry of zeros for each plane. */
export function blanksOf(planes: Plane[]): Operand[] {
  return planes.map(({ shape }) => ({ data: new Float32Array(elementCount(shape)), shape: [1, ...shape] }));
}

/** The inputs of a pass that has no past. */
export function blankPast(model: Architecture, site: CacheSite, tokens: number): Record<string, Operand> {
  const planes = [...planesOf(model), ...statePlanesOf(model)];
  return {
    ...pastInputs(planes, blanksOf(planes)),
    ...(site === 'device' && { seen: indices(range(1 + tokens)), kept: indices([0]) }),
  };
}
