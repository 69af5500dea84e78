/** Samples of each agent's format, and of each loop, which are kept beside the reference data. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { rewriteTranscript } from '../../src/index.ts';
import { audit } from '../support/agents.ts';

const textOf = (name) => readFileSync(join(process.env.BACKFIRE_REFERENCE, '../faults', name), 'utf8');
const auditOf = (name) => audit(textOf(name));

it.each([
  ['claude-code.jsonl', 5, 2],
  ['codex.jsonl', 4, 2],
  ['gemini-cli.json', 4, 3],
  ['gemini-api.json', 3, 2],
  ['bedrock.json', 3, 2],
  ['vercel.json', 3, 2],
  ['langchain.json', 3, 2],
  ['atif.json', 4, 2],
  ['tau-bench.json', 4, 2],
  ['swe-smith.traj', 3, 2],
  ['mini-swe-agent.traj.json', 4, 2],
])('reads %s whole', (name, calls, failedCalls) => {
  expect(auditOf(`transcripts/${name}`)).toMatchObject({ calls, failedCalls, exactRepeats: 1, unread: [] });
});

it.each([
  ['role-beside-messages.jsonl', { calls: 12 }],
  ['mixed-keys.jsonl', { conversations: 4 }],
  ['coloured-errors.jsonl', { failedCalls: 4 }],
])('misses nothing in %s', (name, counts) => {
  expect(auditOf(`transcripts/${name}`)).toMatchObject(counts);
});

it.each([
  ...['1-identical', '2-edit-read', '3-abab', '4-description', '5-varying', '7-same-success'].map((name) => [name, 1]),
  ...['6a-poll-ok', '6b-poll-error', '8-user-fixed', '9-edit-test', '10-rejection'].map((name) => [name, 0]),
])('finds in %s %i loops', (name, count) => {
  expect(auditOf(`loops/${name}.json`).loops).toHaveLength(count);
});

it.each([
  ['ordinary-errors.json', { failedCalls: 10 }],
  ['successes-like-errors.json', { failedCalls: 0 }],
  ['changing-ids.json', { loops: [{ kind: 'repeat', times: 4 }] }],
  ['parallel-batch.json', { failedCalls: 4, loops: [] }],
  ['edit-then-test.json', { failedCalls: 3, loops: [] }],
  ['reason-matters.json', { failedCalls: 2, exactRepeats: 0, relabelledRepeats: 0, loops: [] }],
  ['requests-with-cache-marks.jsonl', { conversations: 1, calls: 4, failedCalls: 1 }],
  ['requests-interleaved.jsonl', { conversations: 2, calls: 6, failedCalls: 2 }],
  ['calls-in-text.jsonl', { calls: 3, failedCalls: 3, exactRepeats: 2 }],
])('is right about %s with no options', (name, counts) => {
  expect(auditOf(`agents/${name}`)).toMatchObject(counts);
});

it.each(['abstract', 'clean', 'marker'])('rewrites the samples under %s as their APIs need', (harness) => {
  const [log, mistral, gemini] = ['successes-like-errors', 'fails-after-a-success', 'signed-parallel-calls'].map(
    (name) => JSON.parse(textOf(`agents/${name}.json`)),
  );
  expect(rewriteTranscript(log, harness)).toEqual(log);
  expect(`${rewriteTranscript(mistral, harness).map(({ role }) => role)}`).toMatch(/^user(,assistant,tool)+$/);
  expect(rewriteTranscript(gemini, harness)[1].tool_calls[0].extra_content).toEqual(
    gemini[1].tool_calls[0].extra_content,
  );
});
