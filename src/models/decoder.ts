/** Chooses a reply's tokens: greedy or sampled, under a constraint, and with no penalty of any kind. */

import { RunError } from '../core/errors.ts';
import { rounded, type Token } from '../core/events.ts';
import { commonPrefix, range, unique } from '../core/lists.ts';
import { type Random, seeded } from '../core/random.ts';
import type { Candidate, Row, Want } from '../engine/protocol.ts';
import { TOP } from '../engine/protocol.ts';
import type { GenerateOptions } from './model.ts';

export interface Vocabulary {
  ends: Set<number>;
  has(id: number): boolean;
  continuation(text: string): number[];
  decode(ids: number[]): string;
}

/** The distribution of the token that follows those written so far. */
export type NextRow = (written: number[], want: Omit<Want, 'at'>) => Promise<Row>;

/** The index of the likeliest entry, or of one drawn at the temperature; −1 when none is left. */
function draw(logprobs: Float32Array, temperature: number, random: Random): number {
  let best = -1;
  for (let index = 0; index < logprobs.length; index++) {
    if (logprobs[index] > (logprobs[best] ?? Number.NEGATIVE_INFINITY)) best = index;
  }
  if (temperature === 0 || best < 0) return best;
  const weights = logprobs.map((logprob) => Math.exp((logprob - logprobs[best]) / temperature));
  let left = random.float() * weights.reduce((total, weight) => total + weight, 0);
  for (let index = 0; index < weights.length; index++) {
    left -= weights[index];
    if (left < 0) return index;
  }
  return best;
}

export async function* decode(
  vocabulary: Vocabulary,
  nextRow: NextRow,
  options: GenerateOptions,
): AsyncGenerator<Token, string> {
  const { constraint, temperature, maxTokens, finish } = options;
  const random = seeded('decode', ...options.seed);
  const listed =
    constraint?.kind === 'only' ? constraint.replies.map((reply) => vocabulary.continuation(reply)) : undefined;
  const written: number[] = [];

  /** The text if this token came next, and whether the reply would end there. */
  function afterToken(id: number): { text: string; whole: boolean } {
    const ends = vocabulary.ends.has(id);
    const text = vocabulary.decode(ends ? written : [...written, id]);
    const finished = finish?.(text);
    return { text: finished ?? text, whole: ends || finished !== undefined || written.length + 1 >= maxTokens };
  }

  function permitted(id: number): boolean {
    if (!vocabulary.has(id)) return false;
    if (constraint?.kind !== 'refuse') return true;
    const { text, whole } = afterToken(id);
    return !constraint.refuses(text, whole);
  }

  /** Drawing again without each refused token is the same as drawing among those permitted. */
  async function chooseFreely(): Promise<[Row, Candidate]> {
    const row = await nextRow(written, { full: temperature > 0 });
    const likeliest = temperature === 0 && row.top.find(({ id }) => permitted(id));
    if (likeliest) return [row, likeliest];
    // A copy, because every request at the same context is answered with the same row.
    const full = Float32Array.from(row.full ?? (await nextRow(written, { full: true })).full ?? []);
    for (let id = draw(full, temperature, random); id >= 0; id = draw(full, temperature, random)) {
      if (permitted(id)) return [row, { id, logprob: full[id] }];
      full[id] = Number.NEGATIVE_INFINITY;
    }
    throw new RunError('The harness refuses every token.');
  }

  async function chooseAmong(ids: number[]): Promise<[Row, Candidate]> {
    if (ids.length === 0) throw new RunError('The harness allows no reply.');
    const row = await nextRow(written, { ids });
    const index = draw(Float32Array.from(row.logprobs), temperature, random);
    return [row, { id: ids[index], logprob: row.logprobs[index] }];
  }

  for (;;) {
    const open = listed?.filter((ids) => commonPrefix(ids, written) === written.length);
    if (open?.some((ids) => ids.length === written.length)) return vocabulary.decode(written);
    const allowed = open && unique(open.map((ids) => ids[written.length]));
    const [row, chosen] = await (allowed ? chooseAmong(allowed) : chooseFreely());
    const others = row.top.filter(({ id }) => id !== chosen.id && vocabulary.has(id)).slice(0, TOP - 1);
    yield {
      text: vocabulary.decode([chosen.id]),
      logprob: rounded(chosen.logprob),
      alternatives: others.map(({ id, logprob }) => ({
        text: vocabulary.decode([id]),
        logprob: rounded(logprob),
        refused: (allowed ? !allowed.includes(id) : !permitted(id)) || undefined,
      })),
      end: vocabulary.ends.has(chosen.id) || undefined,
    };
    const { text, whole } = afterToken(chosen.id);
    if (whole && !listed) return text;
    written.push(chosen.id);
  }
}

/** A want at every position of `tail`, so that a reply which follows it needs no more passes. */
export function wantsAlong(start: number, tail: number[]): Want[] {
  return range(tail.length + 1).map((step) => ({ at: start - 1 + step }));
}
