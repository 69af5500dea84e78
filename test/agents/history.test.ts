import { expect, it } from 'vitest';
import latest from '../../examples/latest.mjs';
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

it('checks an async harness too', async () => {
  await checkHarness(later);
  await expect(checkHarness({ ...later, keep: async () => [] })).rejects.toThrow('must be kept');
});
