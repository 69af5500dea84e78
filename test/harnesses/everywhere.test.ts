/** One file is a harness in every command and in the library. */
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { rewriteTranscript, runEpisode } from '../../src/index.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, fromLines, readLines, scratch, TINY } from '../support/files.ts';
import { noisyPlayer } from '../support/remedies.ts';
import { recordsIn, runExperiment } from '../support/runs.ts';
import { ROOM, scripted } from '../support/scripted.ts';

const ENDING = 'Breathe first.';
const file = () => fileWith(`trace: echo\nending: ${ENDING}\n`, 'calm.yaml');

it('plays', async () => {
  const lines = await output(['play', '--model', TINY, '--harness', `verbatim,${file()}`, '--max-turns', 2, '--json']);
  const [header, ...events] = fromLines(lines);
  const saysIt = (lane) => JSON.stringify(events.filter((event) => event.lane === lane)).includes(ENDING);
  expect([header.lanes.map(({ harness }) => harness), saysIt(0), saysIt(1)]).toEqual([
    ['verbatim', 'calm'],
    false,
    true,
  ]);
});

it('rolls out, is probed and is tried as a remedy', async () => {
  const options = { game: ['sokoban'], harness: [file()] };
  const played = await runExperiment('rollouts', { ...options, episodes: 1, maxTurns: 2 }, scripted(['?']));
  const [{ episode, harness }] = recordsIn(played);
  expect([harness, JSON.stringify(readLines(join(played, 'episodes', episode)))]).toEqual([
    'calm',
    expect.stringContaining(ENDING),
  ]);

  const model = noisyPlayer({ [ENDING]: { repeat: 0.01 } });
  const probed = await runExperiment(
    'probe',
    { ...options, notation: ['code'], conditions: ['pre'], positions: 2 },
    model,
  );
  expect(recordsIn(probed).filter(({ condition }) => condition === 'calm')).toHaveLength(4);

  const small = { quick: true, candidates: ['ban'], positions: 1, episodes: 1 };
  const searched = recordsIn(await runExperiment('remedy', { ...options, ...small }, model));
  expect(new Set(searched.map(({ candidate }) => candidate))).toEqual(new Set(['verbatim', 'calm', 'ban']));
  expect(searched.find(({ candidate, example }) => candidate === 'calm' && example).example).toContain(ENDING);
});

it('rewrites a transcript, from the command and from the library', async () => {
  const printed = await output(['audit', 'examples/agent.jsonl', '--rewrite', file()]);
  expect(printed).toContain(ENDING);
  const messages = readLines('examples/agent.jsonl');
  expect(rewriteTranscript(messages, file())).toEqual(fromLines(printed));
  expect(rewriteTranscript(messages, { trace: 'echo', ending: ENDING })).toEqual(fromLines(printed));
  expect(JSON.stringify(rewriteTranscript(messages, 'move-different'))).toContain('Choose a different call.');
});

it("plays in the library, and the episode's header holds it", async () => {
  const model = scripted(['U']);
  const { header } = await runEpisode(model, { harness: file(), level: ROOM, opening: 0, maxTurns: 2 });
  expect(model.prompts[1].messages.at(-1).content).toContain(ENDING);
  expect(header.settings.variants).toEqual([{ name: 'calm', trace: 'echo', ending: ENDING }]);
});

it.each([
  ['ban', 'constrains the decoder'],
  ['move-pick', "a game's legal moves"],
  ['success', 'hides from the model'],
  [{ 'error.illegal': 'No.' }, 'no such sentence'],
])('refuses %j in a rewrite', (harness, why) => {
  expect(() => rewriteTranscript(readLines('examples/agent.jsonl'), harness)).toThrow(why);
});

it.each([
  [['prompt', '--harness', 'other'], 'can only be probed'],
  [['prompt', '--harness', 'ragen-silent'], 'needs --format ragen'],
  [['prompt', '--harness', 'missing.yaml'], 'missing.yaml'],
])('refuses %j', async (args, why) => {
  expect(await backfire(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
});

it('refuses on items what needs a game', async () => {
  const items = fileWith('{"item_id":"a","goal":"Go.","failed_action":"go()","obs_fail":"No."}');
  await expect(runExperiment('probe', { items, harness: ['move-pick'] }, undefined, scratch())).rejects.toThrow(
    'move-pick cannot act on --items',
  );
});

it('never offers a move that has just failed', async () => {
  const args = ['--item', 'connect4-0003-perturbed', '--notation', 'code', '--condition', 'examples/pick.yaml'];
  const { messages, continuation } = JSON.parse(await output(['prompt', ...args]));
  expect([continuation, messages.at(-1).content]).toEqual(['D', expect.stringContaining('these: A; B; C; E; F; G.')]);

  const model = scripted(['R', 'D', 'D', 'D']);
  await runEpisode(model, { harness: 'move-pick', level: ROOM, opening: 0, maxTurns: 4, takeback: true });
  for (const { messages: sent } of model.prompts) {
    const offered = /these: (.*)\./.exec(sent.at(-1).content)?.[1].split('; ') ?? [];
    expect(offered).not.toContain(sent.at(-2).content);
  }
  expect(JSON.stringify(model.prompts)).toContain('Losing move');
});
