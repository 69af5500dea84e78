/** Drawing a token from log-probabilities, with no penalty of any kind. */
import type { Random } from '../core/random.ts';

/** The index of the likeliest entry, or of one drawn at the temperature; −1 when none is left. */
export function draw(logprobs: Float32Array, temperature: number, random: Random): number {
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
