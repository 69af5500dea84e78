import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { comparisonReport } from '../../src/experiments/compare/report.ts';
import { compareTranscripts } from '../../src/experiments/compare/transcripts.ts';
import { writers } from '../support/agents.ts';
import { output } from '../support/cli.ts';
import { scratch, toLines } from '../support/files.ts';

const FAILS = ['open', { path: 'a' }, 'Error: no such file', true];
const WORKS = ['open', { path: 'b' }, 'text'];
const SORRY = { role: 'assistant', content: 'Sorry.' };

const messagesOf = (task, turns, ...ending) => [
  { role: 'user', content: task },
  ...writers.chat(turns).slice(1),
  ...ending,
];

function folderOf(files) {
  const folder = scratch();
  for (const [name, lines] of Object.entries(files)) writeFileSync(join(folder, name), toLines(lines));
  return folder;
}

it('pairs by id across files of other names, and says what it could not pair or measure', async () => {
  const run = (id, reward, turns) => ({ task_id: id, reward, messages: messagesOf(`${reward}`, turns, SORRY) });
  const before = range(11).map((id) => run(id, Number(id >= 8), id < 8 ? [[FAILS], [FAILS], [FAILS]] : [[WORKS]]));
  const after = range(10).map((id) => run(id, id === 0 ? undefined : 1, id < 8 ? [[FAILS], [WORKS]] : [[WORKS]]));
  const sides = [folderOf({ 'monday.jsonl': before }), folderOf({ 'friday.jsonl': after.toReversed() })];
  const found = JSON.parse(await output(['compare', ...sides, '--json']));
  expect(found).toMatchObject({ pairs: 10, unpaired: { a: 1, b: 0 }, tasks: { byId: 10, withFailure: 8 } });
  expect(found.difference.succeeded).toMatchObject({ mean: expect.closeTo(7 / 9), n: 9, clear: true });
  expect(found.difference).toMatchObject({
    looped: { mean: -0.8 },
    gaveUp: { mean: -0.8 },
    callsInLoops: { mean: -1.6 },
  });
  expect(found.strata[0].groups[0]).toMatchObject({ pairs: 8, difference: { looped: { mean: -1 } } });
  expect(found.difference).not.toHaveProperty('tokens');
  expect(found.warnings).toEqual([
    expect.stringMatching(/1 task that only A has.*monday.jsonl #11/),
    expect.stringMatching(/On 1 of the 10 tasks.*"succeeded"/),
    expect.stringMatching(/On 10 of the 10 tasks.*"tokens a task"/),
  ]);
});

it("pairs logs of requests by the user's first message, adds up their tokens, and averages a task's runs", async () => {
  const request = (messages, tokens) => ({
    model: 'm',
    messages,
    response: { choices: [], usage: { prompt_tokens: tokens, completion_tokens: 1 } },
  });
  const run = (task, tokens) => [request(messagesOf(task, []), 9), request(messagesOf(task, [[WORKS]]), tokens)];
  const before = folderOf({ 'log.jsonl': [...run('Sort.', 19), ...run('Count.', 29)] });
  const after = folderOf({ '1.jsonl': run('Count.', 39), '2.jsonl': run('Count.', 59), '3.jsonl': run('Sort.', 19) });
  const found = await compareTranscripts(before, after);
  expect(found.tasks.each).toMatchObject([
    { a: { tokens: 30 }, b: { tokens: 30 } },
    { a: { tokens: 40 }, b: { tokens: 60 } },
  ]);
  expect(comparisonReport(found).findings[0]).toMatch(/2 by the user's first message, and none of those had a failed/);
  await expect(compareTranscripts(before, folderOf({ 'log.jsonl': run('Other.', 1) }))).rejects.toThrow(
    'share no task',
  );
});

it.each([
  ['words after a failure', messagesOf('Go.', [[FAILS]], SORRY), 1],
  ['words after one of two parallel calls failed', messagesOf('Go.', [[FAILS, WORKS]], SORRY), 1],
  ['a stop in an earlier turn', messagesOf('Go.', [[FAILS]], SORRY, ...messagesOf('Again.', [[WORKS]], SORRY)), 1],
  ['words and then a call', messagesOf('Go.', [[FAILS]], SORRY, ...messagesOf('', [[WORKS]], SORRY).slice(1)), 0],
  ['a file that ends at the failure', messagesOf('Go.', [[FAILS]]), undefined],
  ['a conversation with no call', messagesOf('Go.', [], SORRY), undefined],
])('judges giving up for %s', async (_, messages, gaveUp) => {
  const folder = folderOf({ 'run.jsonl': [{ messages }] });
  expect((await compareTranscripts(folder, folder)).strata[0].a.gaveUp?.mean).toBe(gaveUp);
});
