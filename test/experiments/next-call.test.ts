import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { writers } from '../support/agents.ts';
import { mockApi } from '../support/api.ts';
import { backfire, output } from '../support/cli.ts';
import { scratch, toLines } from '../support/files.ts';
import { recordsIn } from '../support/runs.ts';

const OPEN = { type: 'function', function: { name: 'open', parameters: { type: 'object', required: ['path'] } } };
const TURNS = [[['open', { path: 'a', mode: 'r' }, 'Error: no such file', true]], [['open', { path: 'b' }, 'text']]];

function proxyFolder(tools) {
  const folder = scratch();
  const exchanges = range(20).map((task) => ({
    ...{ format: 'backfire-proxy', version: 1, time: '', method: 'POST', path: '/v1/chat/completions' },
    request: { model: 'm', tools, messages: writers.chat(TURNS).with(0, { role: 'user', content: `Task ${task}.` }) },
    ...{ status: 200, upstream: [], notes: [] },
  }));
  writeFileSync(join(folder, 'exchanges.jsonl'), toLines(exchanges));
  return folder;
}

it("searches a proxy's folder on a chat API by the next call, and takes no repeat or empty call for a new one", async () => {
  const api = await mockApi('openai', (answer, _, { messages, tool_choice: choice }) => {
    const open = (given) => answer.call([{ name: 'open', arguments: given }]);
    if (choice !== 'required') answer.say('Sorry.');
    else if (messages.at(-1).content.includes('different')) open({ path: 'b' });
    else open(messages.at(-2).tool_calls[0].function.arguments === '{}' ? {} : { mode: 'r', path: 'a' });
  });
  const out = scratch();
  const candidates = 'must-call,must-call-abstract,move-different,must-call-move-different';
  const args = ['remedy', '--items', proxyFolder([OPEN]), '--candidates', candidates, '--out', out];
  args.push('--model', 'openai:m', '--base-url', api.baseUrl);
  const found = JSON.parse(await output([...args, '--json']));
  expect(new Set(recordsIn(out).map(({ candidate, next }) => `${candidate}: ${next}`))).toEqual(
    new Set([
      'verbatim: no call',
      'move-different: no call',
      'must-call: repeat',
      'must-call-abstract: malformed',
      'must-call-move-different: new call',
    ]),
  );
  expect(found.bestOverall).toMatchObject({
    name: 'must-call-move-different',
    verdict: 'confirmed',
    confirmed: { newCall: { mean: 1, n: 10 }, noCall: { mean: -1 }, correction: { mean: 1 } },
    command: expect.stringMatching(/^backfire proxy .*--harness \S+must-call-move-different.yaml/),
  });
  expect(found.findings.join()).toContain('the next call, and not the task');
  expect(api.requests[0].body).toMatchObject({ tools: [OPEN], messages: [{}, {}, { content: 'Error: no such file' }] });
  const paid = api.requests.length;
  expect(found.calls.replies).toBe(paid);
  await output(args);
  expect(api.requests).toHaveLength(paid);
});

it('refuses, before any call, items that list no tools', async () => {
  const api = await mockApi('openai', (answer) => answer.say('Sorry.'));
  const model = ['--model', 'openai:m', '--base-url', api.baseUrl];
  const { status, stderr } = await backfire(['remedy', '--items', proxyFolder(), ...model, '--out', scratch()]);
  expect([status, api.requests]).toEqual([2, []]);
  expect(stderr).toContain('lists its tools');
});
