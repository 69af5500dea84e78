/** Telling a failure from a success, on made-up and model-labelled results. */
import { expect, it } from 'vitest';
import { audit, writers } from '../support/agents.ts';
import { readLines } from '../support/files.ts';

function outcomeOf(name, input, result, isFlagged = false) {
  const { failedCalls, inDoubt } = audit(JSON.stringify(writers.anthropic([[[name, input, result, isFlagged]]])));
  return failedCalls ? 'failed' : inDoubt ? 'in doubt' : 'worked';
}

/** How many of the failures, and of the successes, got each outcome. */
function tally(table) {
  const counts = { failures: {}, successes: {} };
  for (const row of readLines(`test/fixtures/tool-results/${table}.jsonl`)) {
    const own = row.failed ? counts.failures : counts.successes;
    const outcome = outcomeOf(row.name, row.arguments, row.result);
    own[outcome] = (own[outcome] ?? 0) + 1;
  }
  return counts;
}

it('judges the results that its rules were written on', () => {
  expect(tally('seen')).toEqual({
    failures: { failed: 67, 'in doubt': 1 },
    successes: { worked: 57, 'in doubt': 9, failed: 1 },
  });
});

// docs/audit.md gives these figures. A rule that is fitted to these rows needs a new table to be measured on.
it('judges the third that was held out', () => {
  expect(tally('held-out')).toEqual({
    failures: { failed: 31, worked: 3 },
    successes: { worked: 27, 'in doubt': 5, failed: 2 },
  });
});

const exit = (code, output = '') => JSON.stringify({ output, exit_code: code });

it.each([
  ['read_file', { path: 'job.log' }, 'Error: disk full\nretrying\ndone', 'in doubt'],
  ['read_file', { path: 'job.log' }, 'Error: job.log is locked\nAnother process has it open.', 'failed'],
  ['deploy', {}, 'Error: disk full\nNothing was deployed.', 'failed'],
  ['bash', { command: 'cat a | grep x' }, exit(1), 'worked'],
  ['bash', { command: 'grep x a' }, exit(2, 'grep: a: No such file or directory'), 'failed'],
  ['bash', { command: 'cd a && grep x b' }, exit(1, 'bash: cd: a: No such file or directory'), 'failed'],
  ['bash', { command: 'make && grep x out' }, exit(1), 'in doubt'],
  ['bash', { command: 'make' }, exit(1), 'failed'],
  ['bash', { command: 'terraform apply' }, '╷\n│ Error: Unsupported argument\n│ \n│   on main.tf line 4\n╵', 'failed'],
  ['bash', { command: 'go build' }, '# app\n./main.go:14:2: undefined: handler', 'failed'],
  ['bash', { command: 'rspec' }, '..F\nFinished in 0.02 seconds\n3 examples, 1 failure', 'failed'],
  ['bash', { command: 'rspec' }, '...\nFinished in 0.02 seconds\n3 examples, 0 failures', 'worked'],
  ['pwsh', { command: 'Get-Item x' }, 'Get-Item : No.\nAt line:1\n    + CategoryInfo : ObjectNotFound', 'failed'],
  ['s3_get', {}, '<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>', 'failed'],
  ['run_sql', {}, '(psycopg2.errors.UndefinedColumn) column "a"\nLINE 1: a\n^\n[SQL: a]\nMore', 'failed'],
  ['eval', {}, '** (UndefinedFunctionError) function Foo.bar/0', 'failed'],
  ['redis', {}, 'WRONGTYPE Operation against a key', 'failed'],
  ['get_weather', {}, '1 validation error for get_weatherArguments\ncity\n  Field required', 'failed'],
])('judges %s(%j) → %j', (name, input, result, outcome) => {
  expect(outcomeOf(name, input, result)).toBe(outcome);
});

it("takes a search with no match for an answer, though the agent's shell has flagged it", () => {
  expect(outcomeOf('Bash', { command: 'grep x a' }, 'Exit code 1', true)).toBe('worked');
});
