/** What a layer without attention is told of a pass: which tokens come just before each, and how the chains lie. */
import { range } from '../core/lists.ts';
import type { Architecture, Recurrence } from './families/architecture.ts';
import { indices, type Tensor } from './runtime/session.ts';

export interface ChainLayout {
  /** How many states the pass is given. */
  starts: number;
  /** Each by the index of the state that it starts from, and those of its tokens. */
  chains: { start: number; tokens: number[] }[];
  /** The chains whose last states are handed back. */
  stops: number[];
}

export interface Ancestry {
  /** For each column of the mask, the column of the token before it. A first token has the blank, which has itself. */
  parents: number[];
  recurrent?: ChainLayout;
}

function matrix(rows: number[][]): Tensor {
  return { data: Int32Array.from(rows.flat()), shape: [rows.length, rows[0].length] };
}

/** [taps, tokens]: the rows that each token's convolution spans, ending with its own. The tokens are the last rows. */
function tapsOf(parents: number[], tokens: number, taps: number): number[][] {
  const rows = [range(tokens).map((token) => parents.length - tokens + token)];
  while (rows.length < taps) rows.unshift(rows[0].map((row) => parents[row]));
  return rows;
}

/** Here a convolution's rows are the tail of each given state, and then the pass's tokens. */
function chainInputs(
  { taps }: Recurrence,
  { starts, chains, stops }: ChainLayout,
  count: number,
): Record<string, Tensor> {
  const tail = taps - 1;
  const steps = Math.max(...chains.map(({ tokens }) => tokens.length));
  const parents = range(starts * tail).map((row) => row - 1);
  const tokenSteps: number[] = [];
  const inChain = new Float32Array(chains.length * steps);
  for (const [chain, { start, tokens }] of chains.entries()) {
    for (const [step, token] of tokens.entries()) {
      parents[starts * tail + token] = step === 0 ? (start + 1) * tail - 1 : starts * tail + tokens[step - 1];
      tokenSteps[token] = chain * steps + step;
      inChain[chain * steps + step] = 1;
    }
  }
  const spans = tapsOf(parents, count, taps);
  // No provider is handed an empty tensor: where no state is wanted, the first chain's is, and is ignored.
  const stopChains = stops.length > 0 ? stops : [0];
  const lastTokens = stopChains.map((chain) => chains[chain].tokens.at(-1) as number);
  return {
    taps: matrix(spans),
    chainTokens: matrix(chains.map(({ tokens }) => range(steps).map((step) => tokens[step] ?? 0))),
    inChain: { data: inChain, shape: [chains.length, steps, 1] },
    chainStarts: indices(chains.map(({ start }) => start)),
    tokenSteps: indices(tokenSteps),
    stopChains: indices(stopChains),
    stopTails: matrix(lastTokens.map((token) => spans.slice(1).map((rows) => rows[token]))),
  };
}

export function mixerInputs({ mixer }: Architecture, ancestry: Ancestry, tokens: number): Record<string, Tensor> {
  if (mixer?.kind === 'convolution') return { taps: matrix(tapsOf(ancestry.parents, tokens, mixer.taps)) };
  return mixer && ancestry.recurrent ? chainInputs(mixer, ancestry.recurrent, tokens) : {};
}
