import { expect } from 'vitest';
import { loadLocalModel } from '../../src/models/load.ts';

export async function withModel(name, work, options = {}) {
  const model = await loadLocalModel(name, { device: 'cpu', ...options });
  try {
    return await work(model);
  } finally {
    model.close();
  }
}

export function expectClose(scores, others) {
  expect(scores).toHaveLength(others.length);
  for (const [index, { logprob }] of scores.entries())
    expect(Math.abs(logprob - others[index].logprob)).toBeLessThan(1e-3);
}

/** `cases` come from the scripts in bench/oracles. Token ids must be equal, and both paths within 1e-3 nats. */
export function expectPyTorchScores(name, cases, options = {}) {
  const requests = cases.map(({ messages, prompt, continuation }) => ({
    prompt: messages ? { messages } : { prompt },
    continuation,
  }));
  return withModel(
    name,
    async (model) => {
      expect(await Promise.all(requests.map((request) => model.tokenize(request)))).toEqual(
        cases.map(({ context, tail }) => ({ context, continuation: tail })),
      );
      for (const cache of [true, false]) {
        const scores = await model.score(requests, { cache });
        expectClose(scores, cases);
        expect(scores.map(({ greedy }) => greedy)).toEqual(cases.map(({ greedy }) => greedy));
      }
    },
    { threads: 2, ...options },
  );
}
