/** One forward pass over part of the trie, in which each token sees its ancestors only. */
import { unique } from '../core/lists.ts';
import type { StateStore } from './cache/states.ts';
import type { KeyValueStore } from './cache/store.ts';
import type { TokenNode } from './cache/trie.ts';
import { Chains } from './chains.ts';
import { HIDDEN } from './graph/attention.ts';
import type { Network } from './network.ts';
import type { Distribution, Want } from './protocol.ts';

export interface PendingWant {
  want: Want;
  answer(row: Distribution): void;
}

/** The answer from what an earlier pass left at the node, if that is enough. */
function recall({ next }: TokenNode, { ids = [], full }: Omit<Want, 'at'>): Distribution | undefined {
  if (!next || full || !ids.every((id) => next.logprobs.has(id))) return undefined;
  return { logprobs: ids.map((id) => next.logprobs.get(id) as number), top: next.top };
}

/** Fills in the answers that earlier passes left along `path`. The other wants are given back, each to fill in its own. */
export function unanswered(path: TokenNode[], wants: Want[], answers: Distribution[]): Map<TokenNode, PendingWant> {
  const questions = new Map<TokenNode, PendingWant>();
  for (const [slot, want] of wants.entries()) {
    const answer = (row: Distribution): void => {
      answers[slot] = row;
    };
    const known = recall(path[want.at], want);
    if (known) answer(known);
    else questions.set(path[want.at], { want, answer });
  }
  return questions;
}

export class TreePass {
  /** The tokens to compute, with what is asked of each. */
  readonly fresh = new Map<TokenNode, PendingWant[]>();
  /** Those tokens and all their ancestors. */
  readonly involved = new Set<TokenNode>();
  /** Only for a model with recurrent layers. */
  readonly chains?: Chains;
  rows = 0;

  constructor(
    private readonly store: KeyValueStore,
    private readonly states?: StateStore,
  ) {
    this.chains = states && new Chains(Math.max(1, states.room / 2));
  }

  add(node: TokenNode, question?: PendingWant): void {
    this.chains?.add(node);
    const questions = this.fresh.get(node) ?? [];
    if (question) {
      if (questions.length === 0) this.rows++;
      questions.push(question);
    }
    this.fresh.set(node, questions);
    for (let up: TokenNode | undefined = node; up && !this.involved.has(up); up = up.parent) this.involved.add(up);
  }

  /** The next pass goes on after `resumeAt`, so it needs that token's state. */
  async run(network: Network, resumeAt?: TokenNode): Promise<void> {
    const { store, states, chains } = this;
    if (resumeAt) chains?.stopAt(resumeAt);
    const nodes = [...this.fresh.keys()];
    const past = store.gather(new Set([...this.involved].filter((node) => !this.fresh.has(node))), nodes.length);
    const columns = [...past.columns, ...nodes];
    const columnOf = new Map(columns.map((node, column) => [node, column]));
    const starts = chains && states?.gather(chains.starts);
    const asked = [...this.fresh.values()].flatMap((questions, at) =>
      questions.length > 0 ? [{ at, questions }] : [],
    );
    const wants = asked.map(({ at, questions }) => ({
      at,
      ids: unique(questions.flatMap(({ want }) => want.ids ?? [])),
      full: questions.some(({ want }) => want.full),
    }));
    const result = await network.forward({
      tokens: nodes,
      columns: columns.map((node) => node?.position ?? 0),
      mask: treeMask(nodes, columnOf),
      parents: columns.map((node) => columnOf.get(node?.parent) as number),
      recurrent: starts && chains.laidOut(nodes, starts.columns),
      wants,
      past: { ...past.inputs, ...starts?.inputs },
    });
    store.keep(nodes, result.present);
    if (chains) states?.keep([...chains.stops.keys()], result.states, resumeAt);
    for (const node of nodes) node.computed = true;
    asked.forEach(({ at, questions }, index) => {
      const { top, logprobs, full } = result.rows[index];
      const known = nodes[at].next?.logprobs ?? new Map<number, number>();
      for (const { id, logprob } of top) known.set(id, logprob);
      for (const [pick, id] of wants[index].ids.entries()) known.set(id, logprobs[pick]);
      nodes[at].next = { top, logprobs: known };
      for (const { want, answer } of questions) {
        const row = recall(nodes[at], { ids: want.ids }) as Distribution;
        answer(want.full ? { ...row, full } : row);
      }
    });
  }
}

function treeMask(nodes: TokenNode[], columnOf: Map<TokenNode | undefined, number>): Float32Array {
  const width = columnOf.size;
  const mask = new Float32Array(nodes.length * width).fill(HIDDEN);
  const firstFresh = width - nodes.length;
  for (const [row, node] of nodes.entries()) {
    const parentRow = (columnOf.get(node.parent) as number) - firstFresh;
    if (parentRow >= 0 && parentRow < row) {
      // A token sees all that its parent sees, and the parent's row of this mask is already filled.
      mask.copyWithin(row * width, parentRow * width, (parentRow + 1) * width);
    } else {
      for (let up = node.parent; up; up = up.parent) mask[row * width + (columnOf.get(up) as number)] = 0;
    }
    mask[row * width + firstFresh + row] = 0;
  }
  return mask;
}
