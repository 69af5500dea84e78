/** What each release stored still opens, and what was written against it still runs. Its files are never changed. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { buildProgram } from '../src/cli/program.ts';
import { summarize } from '../src/experiments/summary.ts';
import * as index from '../src/index.ts';
import * as testing from '../src/testing.ts';
import { mockApi } from './support/api.ts';
import { backfire, output } from './support/cli.ts';
import { fileWith, fromLines, readJson, readLines, scratch, TINY } from './support/files.ts';

describe('a7476a5', () => {
  const stored = (name) => join('test/fixtures/releases/a7476a5', name);
  const summaries = readJson(stored('summaries.json'));
  const { commands, exports, types } = readJson(stored('interface.json'));

  function copyOf(name) {
    const folder = scratch();
    cpSync(stored(name), folder, { recursive: true });
    return folder;
  }

  const recordsIn = (folder) => readFileSync(join(folder, 'records.jsonl'), 'utf8');
  const nearly = (summary) =>
    JSON.parse(JSON.stringify(summary), (_, value) => (typeof value === 'number' ? expect.closeTo(value, 9) : value));

  it.each(Object.keys(summaries))('reports the same figures for its %s folder', async (name) => {
    expect(JSON.parse(await output(['report', stored(name), '--json']))).toMatchObject(nearly(summaries[name]));
  });

  it.each([
    [
      'probe',
      `probe --game sokoban --notation code --conditions pre,fail,neutral --source perturbed,proposed --wording ${stored('wording.yaml')} --positions 3`,
    ],
    ['items', `probe --items ${stored('items.jsonl')} --conditions pre,fail`],
    ['shard', 'probe --game othello --notation code --conditions pre,fail --shard 1/2 --positions 4'],
    ['rollouts', 'rollouts --game sokoban --harness ban,verbatim --temperature 0.5 --max-turns 1 --episodes 2'],
    ['routing', 'routing --labels true --memory 4 --orders 2 --runs 1 --seeds 2'],
  ])('adds to its %s folder, and does no key again', async (name, command) => {
    const out = copyOf(name);
    await output([...command.split(' '), '--model', TINY, '--out', out]);
    const [before, now] = [recordsIn(stored(name)), recordsIn(out)];
    expect([now.startsWith(before), now.length > before.length]).toEqual([true, true]);
    const keys = fromLines(now).map(({ key }) => key);
    expect(keys).toEqual([...new Set(keys)]);
  });

  it('goes on with its hosted episode from the last reply', async () => {
    const api = await mockApi('openai', ({ say }) => say('U'));
    const out = copyOf('hosted');
    const command = 'rollouts --model openai:local --game sokoban --harness verbatim --episodes 2 --max-turns 3';
    await output([...command.split(' '), '--base-url', api.baseUrl, '--out', out]);
    expect([api.requests.length, fromLines(recordsIn(out)).length]).toEqual([1, 2]);
  });

  it('finds its study complete', async () => {
    const { stderr } = await backfire(['study', stored('study.yaml'), '--out', copyOf('study')]);
    expect(stderr.match(/Nothing is missing/g)).toHaveLength(3);
  });

  it('warns that a ban may have leaked in its sampled rollouts, and in no others', () => {
    const warned = (name) => summarize([stored(name)]).some(({ warnings }) => warnings.join().includes('could leak'));
    expect(['rollouts', 'study', 'hosted', 'routing'].filter(warned)).toEqual(['rollouts']);
  });

  it.each(['lanes', 'fork', 'routing', 'ragen'])('replays its %s episode whole', async (name) => {
    const path = stored(`episodes/${name}.jsonl`);
    expect(fromLines(await output(['replay', path, '--json']))).toEqual(readLines(path));
  });

  it('lists its library', async () => {
    const home = copyOf('home');
    cpSync(stored('episodes'), join(home, 'episodes'), { recursive: true });
    const listed = fromLines(await output(['replay', '--json'], { env: { BACKFIRE_HOME: home } }));
    for (const { path, savedAt, ...entry } of readJson(stored('home/library.json')).entries)
      expect(listed.find((each) => each.path === join(home, path))).toMatchObject(entry);
  });

  it.each(Object.entries(commands))('takes the arguments and flags of %s', async (name, released) => {
    const { options, registeredArguments } = (await buildProgram()).commands.find((each) => each.name() === name);
    expect(registeredArguments).toMatchObject(released.arguments);
    for (const [flag, { takesValue, choices, default: usual }] of Object.entries(released.flags)) {
      const option = options.find(({ long }) => long === flag);
      expect([flag, takesValue ? option?.required : option && !option.required]).toEqual([flag, true]);
      if (choices) expect(option.argChoices).toEqual(expect.arrayContaining(choices));
      if (usual !== undefined) expect(option.defaultValue).toEqual(usual);
    }
  });

  it('has its exports', () => {
    expect(Object.keys(index)).toEqual(expect.arrayContaining(exports.index));
    expect(Object.keys(testing)).toEqual(expect.arrayContaining(exports.testing));
    const declared = readFileSync('dist/src/index.d.ts', 'utf8')
      .match(/^export .*/gm)
      .join(' ')
      .split(/\W+/);
    expect(declared).toEqual(expect.arrayContaining(types));
  });
});

it('still takes a plug-in game named chat, in every format', async () => {
  const source = readFileSync('examples/tic-tac-toe.mjs', 'utf8').replace("name: 'tic-tac-toe'", "name: 'chat'");
  const args = ['prompt', '--plugin', fileWith(source, 'chat.mjs'), '--game', 'chat', '--opening', 1];
  expect(source).toContain("name: 'chat'");
  for (const format of ['chat', 'completion'])
    expect(await output([...args, '--format', format])).toMatch(/tic-tac-toe/i);
});
