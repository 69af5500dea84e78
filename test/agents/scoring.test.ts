/** What a scoring model, and an item, hold of the real request. */
import { expect, it } from 'vitest';
import { conditionsNamed } from '../../harnesses/listed.ts';
import { conversationsIn } from '../../src/agents/document.ts';
import { parseTranscript } from '../../src/agents/files.ts';
import { questionsOf } from '../../src/arena/gain.ts';
import { ItemLines } from '../../src/experiments/audit/items.ts';
import { failuresOf, fittedScene } from '../../src/experiments/audit/scenes.ts';
import { parseItems } from '../../src/experiments/probe/item-file.ts';
import { itemScene } from '../../src/experiments/probe/item-scene.ts';
import { rewriteTranscript } from '../../src/index.ts';

const call = (id, name, given) => ({ id, type: 'function', function: { name, arguments: given } });
const tool = (name) => ({ type: 'function', function: { name, description: 'x'.repeat(300), parameters: {} } });
const FAILED = call('c', 'read', '{"line": 1.0}');
const REQUEST = {
  tools: ['list', 'read', 'unused'].map(tool),
  messages: [
    { role: 'system', content: 'Be careful. '.repeat(300) },
    { role: 'user', content: 'Go.' },
    {
      role: 'assistant',
      content: 'I will look.',
      tool_calls: [call('a', 'list', '{}'), call('b', 'list', '{"all": true}')],
    },
    { role: 'tool', content: 'one', tool_call_id: 'a' },
    { role: 'tool', content: 'two '.repeat(400), tool_call_id: 'b' },
    { role: 'assistant', content: '', tool_calls: [FAILED] },
    { role: 'tool', content: 'Error: no such line', tool_call_id: 'c' },
  ],
};
const [conversation] = conversationsIn(parseTranscript(JSON.stringify(REQUEST), 'log'), {}).conversations;
const ASKED = conditionsNamed(['pre', 'fail', 'abstract']);

/** A character is a token. */
const model = { tokenize: ({ prompt }) => ({ context: JSON.stringify(prompt), continuation: '' }) };
const sceneWithin = (limit) => fittedScene(model, failuresOf(conversation)[0], ASKED, limit);

it('scores the native call after the very request, and after its rewrite, in the audit and from a saved item', async () => {
  const items = new ItemLines();
  items.add(conversation);
  const [item] = parseItems(items.lines.join(''), 'items');
  const { tools, messages } = REQUEST;
  for (const scene of [await sceneWithin(10_000), itemScene(item, 'chat')]) {
    const asked = (await questionsOf(scene, ASKED)).map(({ prompt, continuation }) => [prompt, continuation]);
    const expected = [messages.slice(0, -2), messages, rewriteTranscript(messages, 'abstract')];
    expect(asked).toEqual(expected.map((each) => [{ messages: each, tools, prefill: '' }, FAILED]));
  }
});

it('cuts the system prompt last, and says what it has cut', async () => {
  const scenes = await Promise.all([10_000, 6500, 5000, 2000, 300].map(sceneWithin));
  expect(scenes.map((scene) => scene?.cuts)).toEqual([
    [],
    ['older calls', 'the ends of long texts'],
    ['older calls', 'unused tools'],
    ['older calls', 'unused tools', "the system prompt's end"],
    undefined,
  ]);
});
