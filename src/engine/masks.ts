/**
 * What each token sees, as the graph takes it: a table of rows, and for each layer the row that each token uses. A
 * layer in which some heads see less than others names a row for each head.
 */

import { range, unique } from '../core/lists.ts';
import type { Architecture } from './families/architecture.ts';
import { HIDDEN } from './graph/attention.ts';
import type { HiddenTokens } from './protocol.ts';
import type { Tensor } from './runtime/session.ts';

export interface Visibility {
  tokens: { position: number; hidden?: HiddenTokens[] }[];
  /** The position of each column: the past tokens, then the pass's own. */
  columns: number[];
  /** [tokens, columns]: 0 where the column is the token or one before it in its sequence, HIDDEN where not. */
  mask: Float32Array;
}

interface Row {
  token: number;
  hidden: HiddenTokens[];
}

/** For a token that some heads treat differently: by layer and head, what that head does not see. */
function hiddenByHead(hidden: HiddenTokens[], { heads: count }: Architecture): Map<number, HiddenTokens[]> {
  const byHead = new Map<number, HiddenTokens[]>();
  for (const span of hidden) {
    for (const [layer, head] of span.heads ?? [])
      byHead.set(layer * count + head, [...(byHead.get(layer * count + head) ?? []), span]);
  }
  return byHead;
}

export function maskInputs(model: Architecture, { tokens, columns, mask }: Visibility): Record<string, Tensor> {
  const width = columns.length;
  const ownRows = range(tokens.length);
  const rows: Row[] = tokens.map(({ hidden = [] }, token) => ({ token, hidden: hidden.filter(({ heads }) => !heads) }));
  const rowsByLayer = new Map<number, number[][]>();
  for (const [token, { hidden = [] }] of tokens.entries()) {
    const rowOf = new Map<string, number>();
    for (const [place, spans] of hiddenByHead(hidden, model)) {
      const key = `${spans.map((span) => hidden.indexOf(span))}`;
      if (!rowOf.has(key)) rowOf.set(key, rows.push({ token, hidden: [...rows[token].hidden, ...spans] }) - 1);
      const layer = Math.floor(place / model.heads);
      const byHead = rowsByLayer.get(layer) ?? range(model.heads).map(() => [...ownRows]);
      byHead[place % model.heads][token] = rowOf.get(key) as number;
      rowsByLayer.set(layer, byHead);
    }
  }

  function tableWithin(reach: number): Float32Array {
    if (reach === Number.POSITIVE_INFINITY && tokens.every(({ hidden }) => !hidden?.length)) return mask;
    const table = new Float32Array(rows.length * width);
    for (const [row, { token, hidden }] of rows.entries()) {
      const { position } = tokens[token];
      for (let column = 0; column < width; column++) {
        const at = columns[column];
        const isHidden = position - at >= reach || hidden.some(({ from, to }) => at >= from && at < to);
        table[row * width + column] = isHidden ? HIDDEN : mask[token * width + column];
      }
    }
    return table;
  }

  const inputs: Record<string, Tensor> = {};
  for (const kind of unique(model.reach)) {
    const table = tableWithin(kind === 'global' ? Number.POSITIVE_INFINITY : model.slidingWindow);
    inputs[`mask.${kind}`] = { data: table, shape: [rows.length, width] };
  }
  for (const layer of range(model.layers).filter((each) => model.attends[each])) {
    const byHead = rowsByLayer.get(layer) ?? [ownRows];
    inputs[`maskRows.${layer}`] = { data: Int32Array.from(byHead.flat()), shape: [byHead.length, tokens.length] };
  }
  return inputs;
}
