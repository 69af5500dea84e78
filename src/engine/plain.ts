/** The slow, obvious twin of `scorer.ts`: one whole sequence, a causal mask, no cache. */
import { range } from '../core/lists.ts';
import { blankPast } from './cache/store.ts';
import { HIDDEN } from './graph/attention.ts';
import { isLongSequence } from './inputs.ts';
import type { Network } from './network.ts';
import type { Distribution, Request } from './protocol.ts';
import { dispose } from './runtime/session.ts';

export async function plainPass(network: Network, { ids, wants, hidden = [] }: Request): Promise<Distribution[]> {
  const positions = range(ids.length);
  const width = 1 + ids.length;
  const mask = new Float32Array(ids.length * width).fill(HIDDEN);
  for (const position of positions) mask.fill(0, position * width + 1, position * width + position + 2);
  const inLongSequence = isLongSequence(network.model, ids.length);
  const past = blankPast(network.model, network.site, ids.length);
  const { rows, present } = await network.forward({
    tokens: positions.map((position) => ({
      id: ids[position],
      position,
      inLongSequence,
      hidden: hidden.filter(({ since }) => since <= position),
    })),
    columns: [0, ...positions],
    mask,
    parents: [0, ...positions],
    recurrent: { starts: 1, chains: [{ start: 0, tokens: positions }], stops: [] },
    wants,
    past,
  });
  for (const plane of present) dispose(plane);
  return rows;
}
