/** Tool tasks from the command line: through chat APIs, in a study, and as prompts that can be scored again. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { mockApi } from '../support/api.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, scratch, TINY } from '../support/files.ts';
import { solverCall } from '../support/tasks.ts';

/** The request as OpenAI spells it, as far as the solver reads it. */
function fromAnthropic(messages) {
  return messages.flatMap(({ role, content }) =>
    (typeof content === 'string' ? [{ type: 'text', text: content }] : content).map((block) => {
      if (block.type === 'tool_use') return { role, tool_calls: [{ function: { name: block.name } }] };
      return block.type === 'tool_result' ? { role: 'tool', content: block.content } : { role, content: block.text };
    }),
  );
}

/** It gives up at an error, unless the request requires a call. */
function quitterBehind(vendor) {
  return mockApi(vendor, ({ say, call }, _, body) => {
    const messages = vendor === 'anthropic' ? fromAnthropic(body.messages) : body.messages;
    const isRequired = body.tool_choice === 'required' || body.tool_choice?.type === 'any';
    const next = solverCall(messages);
    if (!isRequired && messages.at(-1).content.includes('Error')) say('Sorry.');
    else if (next) call([next]);
    else if (isRequired) call([{ name: 'no_such_tool', arguments: {} }]);
    else say('Done.');
  });
}

const env = { OPENAI_API_KEY: 'key', ANTHROPIC_API_KEY: 'key' };
const behind = (vendor, api) => ['--game', 'tools', '--model', `${vendor}:m`, '--base-url', api.baseUrl];

it.each(['openai', 'anthropic'])('finds must-call through the API of %s', async (vendor) => {
  const api = await quitterBehind(vendor);
  const args = ['remedy', '--quick', '--candidates', 'move-dont,must-call', '--episodes', '1', '--json'];
  const found = JSON.parse(await output([...args, ...behind(vendor, api), '--out', scratch()], { env }));
  expect(found.bestOverall).toMatchObject({ name: 'must-call', verdict: 'confirmed' });
  expect(found.bestOverall.confirmed.solved.mean).toBeCloseTo(11 / 15);
  expect(api.requests.filter(({ body }) => !(body.tools?.length > 0))).toEqual([]);
});

it.each([
  ['ollama', 'must-call'],
  ['openai', 'ban'],
  ['anthropic', 'must-call --think'],
])('asks nothing of %s under %s, which it cannot obey', async (vendor, harness) => {
  const api = await quitterBehind(vendor);
  const { status } = await backfire(['play', '--plain', '--harness', ...harness.split(' '), ...behind(vendor, api)], {
    env,
  });
  expect([status, api.requests]).toEqual([2, []]);
});

it('runs in a study, whose page counts the tasks solved', async () => {
  const api = await quitterBehind('openai');
  const study = `version: 1
models: ["openai:m"]
base-url: ${api.baseUrl}
rollouts: { game: tools, harness: [verbatim, must-call] }
`;
  const folder = scratch();
  await output(['study', fileWith(study, 'tasks.yaml'), '--out', folder], { env });
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).toContain('must-call solved clearly more tasks');
});

it("scores again the call that prompt prints for a task's item", async () => {
  const request = await output(['prompt', '--item', 'tools-0001', '--condition', 'fail']);
  expect(JSON.parse(request).continuation.function.name).toBe('remove_service');
  expect(JSON.parse(await output(['score', '-', '--model', TINY], { input: request })).logprob).toBeLessThan(0);
});
