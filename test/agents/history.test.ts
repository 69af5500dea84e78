/** A harness sees an agent's whole history. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import latest from '../../examples/latest.mjs';
import { harnesses } from '../../harnesses/index.ts';
import { fatesOf } from '../../src/agents/fates.ts';
import { rewriteTranscript } from '../../src/index.ts';
import { checkHarness } from '../../src/testing.ts';
import { validators, writers } from '../support/agents.ts';

const [keepLatest] = latest.harnesses;
const later = { ...keepLatest, keep: async (attempts) => keepLatest.keep(attempts) };
const failure = (text) => [['get', { id: 1 }, `Error: ${text}`, true]];

it('keeps only the latest failure under a harness that says so, at once or as a promise', async () => {
  const messages = writers.anthropic([
    failure('first'),
    [['list', {}, 'fine', false]],
    failure('second'),
    failure('third'),
  ]);
  const kept = rewriteTranscript(messages, keepLatest);
  validators.anthropic(kept);
  expect(JSON.stringify(kept).match(/first|fine|second|third/g)).toEqual(['fine', 'third']);
  expect(await rewriteTranscript(messages, later)).toEqual(kept);
});

it('gives each failure the fate that it would have alone, under a harness that takes them one by one', () => {
  const attempt = fc.record({
    action: fc.constantFrom('a', 'b'),
    said: fc.constantFrom('x', 'y'),
    fails: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(attempt), fc.constantFrom(...harnesses), (drawn, harness) => {
      const attempts = drawn.map(({ action, said, fails }, number) => ({
        action,
        observation: fails ? `Error ${said}` : said,
        failure: fails ? { abstract: `note ${number}`, echo: `Error ${said} in ${action}` } : undefined,
      }));
      const fates = fatesOf(attempts, harness.keep(attempts));
      for (const [index, each] of attempts.entries()) {
        const alone = harness.keep([each]);
        const said = alone.filter(({ kind }) => kind !== 'action').map(({ text }) => text);
        if (each.failure) expect(fates[index]).toEqual({ kept: alone.length > said.length, said });
      }
    }),
    { numRuns: 500 },
  );
});

it('checks an async harness too', async () => {
  await checkHarness(later);
  await expect(checkHarness({ ...later, keep: async () => [] })).rejects.toThrow('must be kept');
});
