/** What the decoder asks of a model after one context, and how the engine's rows answer it. */
import { RunError } from '../core/errors.ts';
import { rounded, type Token } from '../core/events.ts';
import type { MaybeAsync } from '../core/maybe-async.ts';
import type { Random } from '../core/random.ts';
import { type Distribution, TOP, type TokenOdds, type Want } from '../engine/protocol.ts';
import { draw } from './sampling.ts';
import { closesReply } from './thought.ts';

export interface Vocabulary {
  isEnd(id: number): MaybeAsync<boolean>;
  has(id: number): boolean;
  continuation(text: string): MaybeAsync<number[]>;
  decode(ids: number[]): MaybeAsync<string>;
}

export interface Chance {
  temperature: number;
  random: Random;
}

/** Log-probabilities are the model's own, from before any constraint or temperature. */
export interface TokenChoice {
  chosen: TokenOdds;
  top: readonly TokenOdds[];
}

export interface TokenSource {
  vocabulary: Vocabulary;
  /** The token after those `written`: the likeliest that is permitted, or one drawn among those at the temperature. */
  choose(written: number[], chance: Chance, permitted: (id: number) => Promise<boolean>): Promise<TokenChoice>;
  /** The log-probabilities of these tokens there. */
  weigh(written: number[], ids: number[]): Promise<Pick<Distribution, 'logprobs' | 'top'>>;
  /** These tokens, written one after another from there. */
  follow(written: number[], ids: number[]): Promise<TokenChoice[]>;
}

export async function endsReply(vocabulary: Vocabulary, id: number): Promise<boolean> {
  return (await vocabulary.isEnd(id)) || closesReply(await vocabulary.decode([id]));
}

/** A choice as it is shown and recorded. */
export async function tokenOf(
  vocabulary: Vocabulary,
  { chosen, top }: TokenChoice,
  permitted: (id: number) => Promise<boolean>,
): Promise<Token> {
  const others = top.filter(({ id }) => id !== chosen.id && vocabulary.has(id)).slice(0, TOP - 1);
  const alternatives = others.map(async ({ id, logprob }) => ({
    text: await vocabulary.decode([id]),
    logprob: rounded(logprob),
    refused: !(await permitted(id)) || undefined,
  }));
  return {
    text: await vocabulary.decode([chosen.id]),
    logprob: rounded(chosen.logprob),
    alternatives: await Promise.all(alternatives),
    end: (await endsReply(vocabulary, chosen.id)) || undefined,
  };
}

export const refusedEveryToken = (): RunError => new RunError('The harness refuses every token.');

/** The distribution of the token that follows those written so far. */
export type NextDistribution = (written: number[], want: Omit<Want, 'at'>) => Promise<Distribution>;

export function sourceOfDistributions(vocabulary: Vocabulary, nextRow: NextDistribution): TokenSource {
  /** The first token is chosen twice: to see whether it opens a thought, and then under the constraint. */
  let first: Distribution | undefined;
  return {
    vocabulary,
    weigh: (written, ids) => nextRow(written, { ids }),
    // Rows that are asked for together share a pass.
    follow: (written, ids) =>
      Promise.all(
        ids.map(async (id, at) => {
          const { logprobs, top } = await nextRow([...written, ...ids.slice(0, at)], { ids: [id] });
          return { chosen: { id, logprob: logprobs[0] }, top };
        }),
      ),
    // Drawing again without each refused token is the same as drawing among those permitted.
    async choose(written, { temperature, random }, permitted) {
      const row = (written.length === 0 && first) || (await nextRow(written, { full: temperature > 0 }));
      if (written.length === 0) first = row;
      const { top } = row;
      if (temperature === 0) {
        for (const chosen of top) if (await permitted(chosen.id)) return { chosen, top };
      }
      // A copy, because every request at the same context is answered with the same row.
      const full = Float32Array.from(row.full ?? (await nextRow(written, { full: true })).full ?? []);
      for (let id = draw(full, temperature, random); id >= 0; id = draw(full, temperature, random)) {
        if (await permitted(id)) return { chosen: { id, logprob: full[id] }, top };
        full[id] = Number.NEGATIVE_INFINITY;
      }
      throw refusedEveryToken();
    },
  };
}
