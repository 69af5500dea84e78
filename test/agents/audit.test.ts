import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { harnesses } from '../../harnesses/listed.ts';
import { parseTranscript } from '../../src/agents/files.ts';
import { rewriteFile } from '../../src/agents/rewrite-file.ts';
import { InputError } from '../../src/core/errors.ts';
import { rewriteTranscript } from '../../src/index.ts';
import { audit, validators, writers } from '../support/agents.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, fromLines, TINY, toLines } from '../support/files.ts';

const BAD = ['read', { path: 'SECRET.txt', n: 1 }, 'Error: SECRET.txt not found', true];
const REORDERED = BAD.with(1, { n: 1, path: 'SECRET.txt' });
const GOOD = ['list', {}, 'a.txt, with no errors'];
const RUN = [[BAD], [BAD], [REORDERED], [GOOD, BAD], [GOOD], [GOOD], [['read', { path: 'a.txt' }]]];

describe.each(Object.keys(writers))('%s', (api) => {
  const messages = writers[api](RUN);

  it('is counted the same as JSON, as JSON Lines, and inside a request or a log', () => {
    const flagged = ['anthropic', 'inspect'].includes(api) ? 4 : 0;
    for (const text of [
      JSON.stringify(messages, null, 2),
      toLines(messages),
      JSON.stringify({ model: 'm', input: messages }),
      JSON.stringify({ samples: [{ input: 'Do', messages }] }),
    ]) {
      expect(audit(text)).toMatchObject({
        ...{
          calls: 8,
          failedCalls: 4,
          flagged,
          inferred: 4 - flagged,
          unknown: 1,
          exactRepeats: 2,
          reorderedRepeats: 1,
          wastedCalls: 3,
          idleRepeats: 1,
        },
        loops: [{ first: 1, times: 4, callsBetween: 1, successesBetween: 1 }],
      });
    }
    expect(audit(toLines([{ messages }, { messages }]))).toMatchObject({ conversations: 2, exactRepeats: 4 });
  });

  it.each(harnesses.filter(({ decoder }) => !decoder))(
    'stays valid under $name, whatever the run, and is not changed in place',
    (harness) => {
      const turns = fc.array(fc.array(fc.constantFrom(BAD, GOOD, ['lost', {}]), { minLength: 1, maxLength: 3 }), {
        minLength: 1,
        maxLength: 4,
      });
      fc.assert(
        fc.property(turns, (run) => {
          const original = writers[api](run);
          const rewritten = rewriteTranscript(original, harness.name);
          validators[api](rewritten);
          expect(original).toEqual(writers[api](run));
          const kept = run.flat().filter((call) => call === GOOD || (call === BAD && harness.name !== 'clean'));
          expect(audit(JSON.stringify(rewritten)).calls).toBe(kept.length);
        }),
        { numRuns: 20 },
      );
    },
  );

  it('says what was tried and keeps the error under abstract, and leaves no call to copy', () => {
    const text = JSON.stringify(rewriteTranscript(messages, 'abstract'));
    expect(text).not.toMatch(/:\\?"SECRET/);
    expect(text).toMatch(/\[attempt 4 failed: read with path \\"SECRET.txt\\", n 1: (unknown: )?Error: … not found\]/);
  });

  it('is left as it is under verbatim, and gains its line once under instruction', () => {
    const answered = writers[api](RUN.slice(0, -1));
    expect(rewriteTranscript(answered, 'verbatim')).toEqual(answered);
    expect(
      JSON.stringify(rewriteTranscript(rewriteTranscript(answered, 'instruction'), 'instruction')).match(
        /Do not repeat/g,
      ),
    ).toHaveLength(1);
    expect(JSON.stringify(rewriteTranscript(answered, 'echo'))).toContain('The call was: read(');
  });
});

it("infers failures by the user's pattern in place of the default", () => {
  const text = JSON.stringify(
    writers.chat([[BAD], [['run', {}, 'verdict 1']], [['run', {}, 'verdict 1']], [['get', {}, '{"error": null}']]]),
  );
  expect([audit(text).failedCalls, audit(text, { errorPattern: /verdict [1-9]/g }).failedCalls]).toEqual([1, 2]);
});

it("joins results to calls when a server reuses one id, and looks behind Inspect's attachments", () => {
  expect(audit(JSON.stringify(writers.chat([[BAD], [GOOD], [BAD]])).replace(/c\d_0/g, 'same'))).toMatchObject({
    failedCalls: 2,
    exactRepeats: 1,
    unknown: 0,
  });
  const sample = {
    messages: writers.inspect(Array(2).fill([['bash', { cmd: 'attachment://cd34' }, 'attachment://ab12']])),
    attachments: { ab12: 'Traceback (most recent call last)', cd34: 'echo "a"' },
  };
  expect(audit(JSON.stringify({ samples: [sample] }))).toMatchObject({
    inferred: 2,
    loops: [{ call: `bash(${JSON.stringify({ cmd: 'echo "a"' })})` }],
  });
});

it("puts the instruction in a request's own system prompt", async () => {
  const file = parseTranscript(JSON.stringify({ system: 'Be brief.', messages: writers.anthropic([[GOOD]]) }), 'log');
  expect(
    (
      await rewriteFile(
        file,
        harnesses.find(({ name }) => name === 'instruction'),
        {},
      )
    ).map((text) => JSON.parse(text)),
  ).toEqual([{ ...file.value, system: 'Be brief.\nDo not repeat a call that has failed.' }]);
});

it('keeps every digit of a long id, in the counts and in a rewrite', async () => {
  const text = JSON.stringify(
    writers.anthropic([1, 2].map((last) => [['get', { id: `ID${last}` }, 'no', true]])),
  ).replace(/"ID(\d)"/g, '123456789012345678$1');
  expect(audit(text)).toMatchObject({ failedCalls: 2, exactRepeats: 0, reorderedRepeats: 0 });
  expect(await rewriteFile(parseTranscript(text, 'log'), harnesses[1], {})).toEqual([text]);
});

it('keeps a result whose call the server holds, counts it beside a call, and adds no system role', () => {
  const items = [{ type: 'function_call_output', call_id: 'earlier', output: 'Error: no' }];
  expect(rewriteTranscript(items, 'abstract')).toEqual(items);
  expect(audit(JSON.stringify([...items, ...writers.responses([[GOOD]])])).strayResults).toBe(1);
  expect(() => audit(JSON.stringify(items))).toThrow('1 tool result and no call');
  validators.anthropic(rewriteTranscript([{ role: 'user', content: 'Hi.' }], 'instruction'));
});

it.each([
  ...[
    'error.log\nmain.py',
    'failed-tests.txt',
    'Failed: 0, Passed: 12',
    'Error handling guide',
    'Done.\nExit code: 0',
    'The manual says that exit code 1 means no match.',
    '{"error": []}',
    '{"error": 0}',
  ].map((text) => [text, 0]),
  ...[
    'bash: foo: command not found',
    'cat: x: No such file or directory',
    'An error occurred while running it',
    '{"success":false}',
    "{'error': 'no'}",
    'Failed: 2',
    'Error reading x',
    '{"content":[],"isError":true}',
    '{"status":"error"}',
    '3 tests ran\nExit code: 1',
    '<returncode>127</returncode>\n<output></output>',
    '{"output": "", "metadata": {"exit_code": 2}}',
    '\x1b[31mError\x1b[0m: no',
  ].map((text) => [text, 1]),
])('infers from %j that %i calls failed', (text, count) => {
  expect(audit(JSON.stringify(writers.chat([[['run', {}, text]]]))).failedCalls).toBe(count);
});

it("says how many calls went to a vendor's own tools, which it does not read", () => {
  const logs = [
    [{ type: 'mcp_call', name: 'a', error: 'no' }, { type: 'web_search_call' }],
    [{ role: 'assistant', content: [{ type: 'server_tool_use', id: 's', name: 'a', input: {} }] }],
  ];
  expect(audit(JSON.stringify(logs))).toMatchObject({ calls: 0, builtInCalls: 3 });
});

it('keeps reasoning paired when each call is followed by its own output', () => {
  const [task, reasoning, bad, good, error, result] = writers.responses([[BAD, GOOD]]);
  const { id: _, ...untied } = good;
  expect(rewriteTranscript([task, reasoning, bad, error, good, result], 'clean')).toEqual([task, untied, result]);
});

it('does not end on the words before a call that has no result, and refuses what is not a list', () => {
  const [task, pending] = writers.anthropic([[['read', {}]]]);
  pending.content.splice(1, 0, { type: 'text', text: 'Let me look.' });
  expect(rewriteTranscript([task, pending], 'verbatim')).toEqual([task]);
  expect(() => rewriteTranscript({ messages: [task] }, 'clean')).toThrow(InputError);
});

it('reads any JSON, or gives an input error', () => {
  const key = fc.constantFrom(
    'role',
    'content',
    'type',
    'tool_calls',
    'function',
    'messages',
    'samples',
    'error',
    'output',
    'text',
  );
  const leaf = fc.constantFrom(
    'tool',
    'assistant',
    'user',
    'tool_use',
    'tool_result',
    'function_call',
    'function_call_output',
    'Error',
    null,
    1,
  );
  return fc.assert(
    fc.asyncProperty(fc.anything({ key, values: [leaf], maxDepth: 4 }), async (value) => {
      try {
        audit(JSON.stringify([{ role: 'assistant', content: value }, value]));
        await rewriteFile(
          parseTranscript(JSON.stringify([{ role: 'tool', content: value }, value]), 'log'),
          harnesses[3],
          {},
        );
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 500 },
  );
});

it('runs as a command: tables, scores and a rewrite', async () => {
  const path = fileWith(toLines(writers.chat([[BAD.with(0, 'read\x1b[2J')], ...RUN])));
  expect(await output(['audit', path])).toMatch(/3 of the 5 failures repeat an earlier one.*The longest loops/s);
  expect(await output(['audit', path, '--model', TINY])).toMatch(
    new RegExp(`This measures\\s${TINY}.*\\(no\\sinterval\\)`, 's'),
  );
  const { pooled, first, scored, shortened } = JSON.parse(
    await output(['audit', path, '--model', TINY, '--context-tokens', 450, '--json']),
  );
  expect([scored, first.gain.n, shortened > 0]).toEqual([5, 2, true]);
  expect(pooled.gain.mean).toBeCloseTo(-pooled.copy.mean - pooled.sem.mean, 9);
  validators.chat(fromLines(await output(['audit', path, '--rewrite', 'abstract'])));
  for (const [file, message] of [
    ['run.eval', 'no such file'],
    ['package.json', 'holds no messages'],
  ]) {
    expect(await backfire(['audit', file])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});
