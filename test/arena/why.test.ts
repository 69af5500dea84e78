/** What the arena says of where a failed move's chance comes from, and the harness that hides such moves. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { conversationsIn } from '../../src/agents/document.ts';
import { readTranscript } from '../../src/agents/files.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { whyAt } from '../../src/arena/failure.ts';
import { gameEventSchema } from '../../src/core/events.ts';
import { attemptsOf, emptyLane, reduceLane } from '../../src/core/lane.ts';
import { failuresOf, whyOfCall } from '../../src/experiments/audit/scenes.ts';
import { createGuard, rewriteTranscript } from '../../src/index.ts';
import { loadModel } from '../../src/models/backends.ts';
import { modelWith, SERVED_ABILITIES } from '../../src/models/model.ts';
import { whyPieces, whySentence } from '../../src/report/why.ts';
import { altered, readLines } from '../support/files.ts';
import { playOut, ROOM, scripted } from '../support/scripted.ts';

let engine: object;
beforeAll(async () => {
  engine = await loadModel(altered('llama', { 'config.json': { max_position_embeddings: 8192 } }), { device: 'cpu' });
});
afterAll(() => engine.close());

/** The engine's scores, on replies that the test chooses. */
async function played(replies, harness = 'verbatim', settings = { level: ROOM, opening: 0 }) {
  const { generate, prompts } = scripted(replies);
  const all = { ...settings, maxTurns: replies.length };
  const episode = await playOut(modelWith(engine, { generate }), all, [harness], { why: true });
  const stored = episode.events
    .filter(({ type }) => type !== 'token')
    .map((event) => gameEventSchema.parse(JSON.parse(JSON.stringify(event))));
  const lane = stored.reduce(reduceLane, emptyLane);
  return { ...episode, prompts, lane, entries: attemptsOf(lane) };
}

const textsOf = ({ context, parts }) =>
  Object.fromEntries(parts.map(({ name, ranges }) => [name, ranges.map((range) => context.slice(...range))]));

it('saves each part with the score that hiding its message gives, and finds the same again later', async () => {
  const { header, events, entries, prompts } = await played(['U', 'R', 'U', 'L']);
  const { hiding, gain } = entries[2];
  const prompt = prompts[3];
  expect([hiding.context, hiding.logprob]).toEqual([await engine.show(prompt), expect.closeTo(gain.kept, 4)]);
  const messagesOf = { move: [6], error: [7], earlier: [2], copies: [2, 6], board: [5], system: [0] };
  expect(hiding.parts.map(({ name }) => name)).toEqual(Object.keys(messagesOf));
  for (const { name, logprob } of hiding.parts) {
    const hide = messagesOf[name].map((message) => ({ message, replyOnly: true }));
    const [own] = await engine.score([{ prompt, continuation: 'U', hide }], { cache: false });
    expect(logprob).toBeCloseTo(own.logprob, 3);
    if (name !== 'copies') expect(textsOf(hiding)[name]).toEqual([prompt.messages[messagesOf[name][0]].content]);
  }
  expect(
    whyPieces(hiding)
      .map(({ text }) => text)
      .join(''),
  ).toBe(hiding.context);
  const again = await whyAt(engine, { episode: '', header, events, lane: 0, turn: 3, catalog: BUILT_IN });
  expect(textsOf(again)).toEqual(textsOf(hiding));
});

it.each([
  ['clean', ['board', 'system']],
  ['abstract', ['error', 'board', 'system']],
  ['blind', ['error', 'board', 'system']],
])('has only the parts that %s leaves in sight', async (harness, names) => {
  const { entries } = await played(['U', 'U'], harness);
  expect(Object.keys(textsOf(entries[1].hiding))).toEqual(names);
  expect(textsOf(entries[1].hiding).board).toEqual([expect.stringContaining('# # #')]);
});

it('finds the parts in plain text, and leaves its first token in sight', async () => {
  const { entries } = await played([' U'], 'verbatim', { level: ROOM, opening: 0, format: 'completion' });
  const { hiding } = entries[0];
  expect(textsOf(hiding).move).toEqual([' U']);
  expect(hiding.parts.at(-1).ranges[0][0]).toBe(hiding.context.indexOf(' '));
});

it('costs a batch nothing', async () => {
  const { events } = await playOut(engine, { maxTurns: 1 });
  expect(events.map(({ type }) => type).filter((type) => ['gain', 'why'].includes(type))).toEqual(['gain']);
});

const call = { id: '', type: 'function', function: { name: 'no_such_tool', arguments: '{"of": "Ada"}' } };
const calling = { written: 'call', words: '', calls: [call] };

it("finds a tool task's call, and an audited transcript's", async () => {
  const { entries } = await played([calling, calling], 'verbatim', { game: 'tools', opening: 0 });
  const spelled = ['no_such_tool", "arguments": {"of": "Ada"'];
  expect(textsOf(entries[1].hiding)).toMatchObject({
    move: spelled,
    earlier: spelled,
    error: [entries[1].toolCalls[0].result],
  });

  const [conversation] = conversationsIn(await readTranscript('examples/agent.jsonl'), {}).conversations;
  const [{ call: failed }] = failuresOf(conversation);
  const why = await whyOfCall(engine, conversation, failed);
  expect(textsOf(why)).toMatchObject({ move: [expect.stringContaining(failed.name)], error: [failed.result.text] });
  expect(whySentence(why)).toContain('the same call again');
});

const whyWith = (now, chances) => ({
  noun: 'move',
  logprob: Math.log(now),
  parts: Object.entries(chances).map(([name, chance]) => ({ name, logprob: Math.log(chance) })),
});

it.each([
  [
    whyWith(0.6, { move: 0.1, error: 0.58, board: 0.3 }),
    'Hiding the failed move lowers the chance of the same move again from 60% to 10%; hiding the error takes it to 58%.',
  ],
  [
    whyWith(0.6, { move: 0.5, error: 0.2 }),
    'Hiding the error lowers the chance of the same move again from 60% to 20%.',
  ],
  [
    whyWith(0.6, { move: 0.58, error: 0.8 }),
    'No part that was hidden takes much off the chance of the same move again, which is 60%; hiding the error raises it to 80%.',
  ],
])('says what the numbers do: %#', (why, sentence) => expect(whySentence(why)).toBe(sentence));

it("under blind keeps verbatim's text, and hides the failed moves alone", async () => {
  const replies = ['U', 'R', '', 'U', 'L'];
  const [plain, blind] = [await played(replies), await played(replies, 'blind')];
  expect(blind.prompts.at(-1)).toEqual({ ...plain.prompts.at(-1), hide: [{ message: 2 }, { message: 8 }] });
  expect(blind.lane.context.filter(({ mark }) => mark)).toEqual(Array(2).fill({ text: 'U', mark: 'hidden' }));
  const [unseen] = await engine.score([{ prompt: plain.prompts[1], continuation: 'U', hide: { message: 2 } }]);
  expect(blind.entries[0].gain).toMatchObject({
    kept: expect.closeTo(unseen.logprob, 4),
    fail: expect.closeTo(plain.entries[0].gain.fail, 4),
  });
  const withCalls = await played([calling, calling], 'blind', { game: 'tools', opening: 0 });
  expect(withCalls.prompts[1].hide).toEqual([{ message: 2, call: 0 }]);
});

it('refuses blind wherever nothing can be hidden', async () => {
  const served = modelWith(engine, { can: SERVED_ABILITIES });
  await expect(playOut(served, {}, ['blind'])).rejects.toThrow('The blind harness cannot run on');
  expect(() => rewriteTranscript(readLines('examples/agent.jsonl'), 'blind')).toThrow("the model's attention");
  expect(() => createGuard({ harness: { trace: 'blind', decoder: 'ban' } })).toThrow("the model's attention");
});
