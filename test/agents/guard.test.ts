import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { InputError } from '../../src/core/errors.ts';
import { createGuard } from '../../src/index.ts';
import { audit, validators, writers } from '../support/agents.ts';
import { fileWith } from '../support/files.ts';

describe('the guard', () => {
  const call = { name: 'read', arguments: '{"path": "SECRET", "n": 1}' };

  it('refuses an equal call until something succeeds, without quoting it', () => {
    const guard = createGuard();
    expect(guard.refusal(call)).toBeUndefined();
    guard.failed(call, 'ENOENT: SECRET');
    expect(guard.refusal({ name: 'read', arguments: { n: 1, path: 'SECRET' } })).toMatch(
      /^(?!.*SECRET).*read: what it asked for does not exist/,
    );
    expect([
      guard.refusal({ ...call, name: 'write' }),
      guard.refusal({ ...call, arguments: '{"path": "SECRET", "n": 2}' }),
    ]).toEqual([undefined, undefined]);
    guard.succeeded();
    expect(guard.refusal(call)).toBeUndefined();
  });

  it('allows for transient errors', () => {
    const allowed = (options, error) => {
      const guard = createGuard(options);
      let calls = 0;
      for (; !guard.refusal(call); calls++) guard.failed(call, error);
      return calls;
    };
    expect([
      allowed({}, 'Request timed out'),
      allowed({ transientRetries: 0 }, 'HTTP 503'),
      allowed({ isTransient: () => true }, 'no'),
      allowed({}, 'Invalid argument: timeout'),
    ]).toEqual([3, 1, 3, 1]);
    const passing = [
      'Request timeout',
      'Error: Timeout',
      'The operation was aborted due to timeout',
      'fetch failed',
      'socket hang up',
      'getaddrinfo EAI_AGAIN',
      'HTTP 503',
      'Request failed with status code 502',
      '429 slow down',
      'database is locked',
      { name: 'ThrottlingException' },
      { status_code: 500 },
    ];
    expect(passing.filter((error) => allowed({}, error) !== 3)).toEqual([]);
    expect(allowed({}, 'SyntaxError: invalid syntax at line 503')).toBe(1);
    expect(allowed({}, 'cannot parse temporary.txt')).toBe(1);
  });

  it.each([
    (input) => ({ type: 'tool_use', name: 'read', input }),
    (input) => ({ id: 'a', function: { name: 'read', arguments: JSON.stringify(input) } }),
    (args) => ({ name: 'read', args, id: 'a', type: 'tool_call' }),
    (input) => ({ type: 'tool-call', toolCallId: 'a', toolName: 'read', input }),
    (input) => ({ id: 'a', custom: { name: 'read', input: input.path } }),
  ])("takes a call as a vendor's client gives it (%#)", (callOf) => {
    const guard = createGuard();
    guard.failed(callOf({ path: 'a' }), 'not found');
    expect(['a', 'b'].map((path) => guard.refusal(callOf({ path })))).toEqual([
      expect.stringContaining('(read: '),
      undefined,
    ]);
    expect(() => guard.refusal({ id: 'a' })).toThrow(InputError);
  });

  it.each([
    ['Error: no such file', true],
    [{ isError: true, content: [{ type: 'text', text: 'No.' }] }, true],
    [{ exitCode: 2, stderr: 'No.' }, true],
    [{ exitCode: 0, stdout: 'Error: in the log' }, false],
  ])('judges the result %j of a tool that throws nothing', (result, isRefused) => {
    const guard = createGuard();
    const build = { name: 'build', arguments: {} };
    guard.succeeded(build, result);
    expect(guard.refusal(build) !== undefined).toBe(isRefused);
  });

  it('takes values that JSON lacks', () => {
    const guard = createGuard();
    const callsOf = (n) => [BigInt(n), new Set([n]), new Map([['n', n]])].map((id) => ({ name: 'get', args: { id } }));
    const response = {};
    response.request = response;
    guard.succeeded(call, response);
    for (const each of callsOf(1)) guard.failed(each, 'no');
    expect([1, 2].map((n) => callsOf(n).filter(guard.refusal).length)).toEqual([3, 0]);
  });

  it('tells long ids apart, and compares arguments that are not JSON as text', () => {
    const guard = createGuard();
    for (const text of ['{"id": 9007199254740992}', '{oops']) guard.failed({ name: 'get', arguments: text }, 'no');
    expect(
      ['{"id": 9007199254740993}', '{"id":9007199254740992}', '{oops'].map((text) =>
        Boolean(guard.refusal({ name: 'get', arguments: text })),
      ),
    ).toEqual([false, true, true]);
  });
});

describe('what lifts a ban', () => {
  const [patch, show, save] = ['patch', 'show', 'save'].map((name) => ({ name, arguments: { file: 'a' } }));
  const isBanned = (guard, call = patch) => guard.refusal(call) !== undefined;

  it('is a success that may have changed something, or the user, and not a harmless read', () => {
    const guard = createGuard();
    const after = (act) => {
      guard.failed(patch, 'no match');
      act();
      return isBanned(guard);
    };
    expect([() => guard.succeeded(show), () => guard.succeeded(save), guard.userSpoke].map(after)).toEqual([
      true,
      false,
      false,
    ]);
  });

  it('is an edit that is under way, or that ends after the failure', () => {
    const guard = createGuard();
    const test = { name: 'run_tests', arguments: {} };
    guard.failed(test, '1 failed');
    expect([isBanned(guard, save), isBanned(guard, test)]).toEqual([false, false]);
    guard.failed(test, '1 failed');
    guard.succeeded(save);
    expect(isBanned(guard, test)).toBe(false);
  });

  it('is not another label', () => {
    const guard = createGuard();
    const labelled = (cmd, description) => ({ name: 'sh', arguments: { cmd, description } });
    guard.failed(labelled('make', 'Build'), 'no rule');
    expect([isBanned(guard, labelled('make', 'Try again')), isBanned(guard, labelled('ls', 'Build'))]).toEqual([
      true,
      false,
    ]);
  });

  it('is an error that changes, for a tool that is polled', () => {
    const guard = createGuard({ polls: { patch: 1 } });
    const banned = ['20% done', '40% done', '60% done', '60% done'].map((error) => {
      guard.failed(patch, error);
      return isBanned(guard);
    });
    expect(banned).toEqual([false, false, false, true]);
  });
});

describe('with no options', () => {
  const sh = (command) => ({ name: 'bash', arguments: { command } });
  const edit = { name: 'edit_file', arguments: { path: 'a', old: 'x' } };

  /** How often `call` is run in six rounds, in each of which it fails and `between` works. */
  function runsOf(call, between, error = 'no match') {
    const guard = createGuard();
    let runs = 0;
    for (let round = 0; round < 6; round++) {
      if (!guard.refusal(call)) {
        runs++;
        guard.failed(call, error);
      }
      guard.succeeded(between(round));
    }
    return runs;
  }

  it.each([
    [(offset) => ({ name: 'read_file', arguments: { offset } }), 1],
    [(n) => ({ name: 'mcp__git__getCommit', arguments: { n } }), 1],
    [(n) => ({ name: 'str_replace_editor', arguments: { command: 'view', path: `a${n}` } }), 1],
    [(n) => sh(`cd src && sed -n ${n}p a 2>/dev/null | grep '>'`), 1],
    [() => ({ name: 'frob', arguments: {} }), 2],
    [(n) => ({ name: 'frob', arguments: { n: n % 2 } }), 6],
    [() => ({ name: 'write_file', arguments: {} }), 6],
    [() => ({ name: 'search_replace', arguments: {} }), 6],
    [() => sh('sed -i s/x/y/ a'), 6],
    [() => sh('cat > a <<EOF\nx\nEOF'), 6],
  ])('lets a failed call run again only after a change (%#)', (between, runs) => {
    expect(runsOf(edit, between)).toBe(runs);
  });

  it('allows one more try where the error asks for a read, and two where a thrown error is transient', () => {
    const thrown = [
      { status: 429 },
      new Error('request', { cause: { code: 'ECONNRESET' } }),
      { response: { status: 503 } },
    ];
    const errors = ['File has not been read yet.', ...thrown, { status: 400 }];
    expect(errors.map((error) => runsOf(edit, () => sh('cat a'), error))).toEqual([2, 3, 3, 3, 1]);
  });

  it('runs a test again after a command that edited, and then failed', () => {
    const guard = createGuard();
    const both = sh('sed -i s/x/y/ a && pytest -x');
    guard.failed(sh('pytest'), '1 failed');
    guard.failed(both, '1 failed');
    expect([sh('pytest'), both].map((call) => Boolean(guard.refusal(call)))).toEqual([false, true]);
  });

  it.each([
    [(description) => ({ name: 'create_issue', arguments: { title: 'a', description } }), 'rejected'],
    [(description) => ({ name: 'bash', arguments: { command: 'ls', description } }), 'The description is too long'],
    [(namespace) => ({ type: 'function_call', name: 'get', namespace, arguments: '{}' }), 'no'],
    [(id) => ({ name: 'get_user', id }), 'no'],
  ])('never refuses a call that differs (%#)', (callOf, error) => {
    const guard = createGuard();
    guard.failed(callOf('a'), error);
    expect(['b', 'a'].map((value) => Boolean(guard.refusal(callOf(value))))).toEqual([false, true]);
  });
});

it('takes any harness with a ban, and refuses the rest by name', () => {
  const history = writers.chat([[['read', {}, 'Error: no']]]);
  for (const harness of [
    'move-different-ban',
    fileWith('decoder: ban\nending: Choose a different call.\n', 'own.yaml'),
  ])
    expect(JSON.stringify(createGuard({ harness }).rewrite(history))).toContain('Choose a different call.');
  for (const harness of ['abstract', 'legal'])
    expect(() => createGuard({ harness })).toThrow(`The harness ${harness} cannot act in the guard`);
});

it('takes a name alone, and throws on arguments under a key that it does not know', () => {
  expect(createGuard().refusal({ name: 'list' })).toBeUndefined();
  expect(() => createGuard().refusal({ name: 'read', parameters: { path: 'a' } })).toThrow('"parameters"');
  expect(() => createGuard().refusal({ name: 'read', user_id: 1 })).toThrow('"user_id"');
});

describe('wired as the manual says, against a model that never gives up', () => {
  const TASK = { role: 'user', content: 'Read my notes.' };
  const ARGUMENTS = '{"path":"SECRET.txt"}';

  function wiring() {
    const guard = createGuard({ harness: 'abstract-ban', stopAfter: 2 });
    const ran = [];
    async function runTool(call) {
      const refusal = guard.refusal(call);
      if (refusal) return refusal;
      ran.push(call);
      guard.failed(call, 'SECRET.txt not found');
      return 'Error: SECRET.txt not found';
    }
    return { guard, ran, runTool };
  }

  function expectHeld(ran, history, requests) {
    expect([ran.length, requests.length]).toEqual([1, 3]);
    expect(JSON.stringify(requests)).not.toMatch(/:\\?"SECRET/);
    expect(JSON.stringify(requests[2])).toMatch(/attempt 1 failed: read with .*: Error: … not found.*attempt 2 failed/);
    expect(audit(JSON.stringify(history))).toMatchObject({ failedCalls: 3, exactRepeats: 2, wastedCalls: 2 });
  }

  it('stops a loop of the openai client', async () => {
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push((await json(request)).messages);
      const call = { id: `c${requests.length}`, type: 'function', function: { name: 'read', arguments: ARGUMENTS } };
      const message = { role: 'assistant', content: null, refusal: null, tool_calls: [call] };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ choices: [{ index: 0, finish_reason: 'tool_calls', message }] }));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const client = new OpenAI({ apiKey: 'none', baseURL: `http://127.0.0.1:${server.address().port}` });
    const { guard, ran, runTool } = wiring();
    const history = [TASK];
    while (!guard.shouldStop()) {
      const reply = await client.chat.completions.create({
        model: 'm',
        messages: guard.rewrite(history),
      });
      const { message } = reply.choices[0];
      history.push(message);
      if (!message.tool_calls?.length) break;
      for (const call of message.tool_calls)
        history.push({ role: 'tool', tool_call_id: call.id, content: await runTool(call) });
    }
    requests.forEach(validators.chat);
    expectHeld(ran, history, requests);
  });

  it('stops a loop of the Vercel AI SDK', async () => {
    let id = 0;
    const model = new MockLanguageModelV3({
      doGenerate: async () => ({
        content: [{ type: 'tool-call', toolCallId: `c${++id}`, toolName: 'read', input: ARGUMENTS }],
        finishReason: { unified: 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      }),
    });
    const { guard, ran, runTool } = wiring();
    const { response } = await generateText({
      model,
      messages: [TASK],
      tools: {
        read: tool({
          inputSchema: z.object({ path: z.string() }),
          execute: (input) => runTool({ name: 'read', input }),
        }),
      },
      prepareStep: ({ messages }) => ({ messages: guard.rewrite(messages) }),
      stopWhen: [stepCountIs(20), guard.shouldStop],
    });
    expectHeld(
      ran,
      [TASK, ...response.messages],
      model.doGenerateCalls.map(({ prompt }) => prompt),
    );
  });
});
