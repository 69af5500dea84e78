/** What is shown of the log-probabilities of a routing task's choices. */
import { sum } from '../core/lists.ts';

/** Older records count a choice twice where it begins with another, so their plain sum can pass 1. */
export function totalProbability(logprobs: number[]): number {
  return Math.min(1, sum(logprobs.map(Math.exp)));
}

/** The probabilities as shares of their sum. */
export function shares(logprobs: number[]): number[] {
  const weights = logprobs.map((logprob) => Math.exp(logprob - Math.max(...logprobs)));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}
