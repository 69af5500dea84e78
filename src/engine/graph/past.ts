/** How the graph takes the cache, and hands back what a pass adds to it. */
import type { Plane } from '../families/shapes.ts';
import type { Device, Placement } from '../protocol.ts';
import type { GraphBuilder, Value } from './builder.ts';

/**
 * Where keys and values live between passes. On the `host`, the graph is given those that the pass looks at and hands
 * back the new ones. On the `device`, it is given the whole cache, and hands back the next whole cache.
 */
export type CacheSite = 'host' | 'device';

export const cacheSiteOf = (device: Device): CacheSite => (device === 'cpu' ? 'host' : 'device');

export const pastName = ({ name }: Plane): string => `past.${name}`;
export const presentName = ({ name }: Plane): string => `present.${name}`;

/** A plane's entries for the columns of a pass: the earlier tokens that it looks at, and then its own. */
export interface Entries {
  past: Value;
  fresh: Value;
}

/** `computed` has a row for each token of the pass, which the cache keeps. */
export function withPast(graph: GraphBuilder, { device }: Placement, plane: Plane, computed: Value): Entries {
  const fresh = graph.reshape(computed, [-1, ...plane.shape]);
  const past = graph.input(pastName(plane), 'float32', ['past', ...plane.shape]);
  if (cacheSiteOf(device) === 'host') {
    graph.output(presentName(plane), fresh);
    return { past, fresh };
  }
  const slots = (name: string): Value => graph.op('Gather', [past, graph.input(name, 'int32', [name])]);
  graph.output(presentName(plane), graph.concat([slots('kept'), fresh], 0));
  return { past: slots('seen'), fresh };
}

export function joined(graph: GraphBuilder, { past, fresh }: Entries): Value {
  return graph.concat([past, fresh], 0);
}
