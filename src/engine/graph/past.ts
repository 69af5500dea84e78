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

/**
 * A plane's entries for the columns of a pass: the earlier tokens that it looks at, and then its own. On the host those
 * are two pieces, and on the device one.
 */
export type Entries = Value[];

/** `computed` has a row for each token of the pass, which the cache keeps. */
export function withPast(graph: GraphBuilder, { device }: Placement, plane: Plane, computed: Value): Entries {
  const fresh = graph.reshape(computed, [-1, ...plane.shape]);
  const past = graph.input(pastName(plane), 'float32', ['past', ...plane.shape]);
  if (cacheSiteOf(device) === 'host') {
    graph.output(presentName(plane), fresh);
    return [past, fresh];
  }
  const slots = (from: Value, name: string): Value => graph.op('Gather', [from, graph.input(name, 'int32', [name])]);
  const present = graph.concat([slots(past, 'kept'), fresh], 0);
  graph.output(presentName(plane), present);
  return [slots(present, 'seen')];
}

export function joined(graph: GraphBuilder, entries: Entries): Value {
  return graph.concat(entries, 0);
}
