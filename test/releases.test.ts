/** What each release stored still opens. Its files are never changed. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startEpisode } from '../src/arena/episode.ts';
import { probeFailure } from '../src/arena/failure.ts';
import { forkPlan } from '../src/arena/fork.ts';
import { findRequest, lookupSettingsIn } from '../src/experiments/probe/lookup.ts';
import { summarize } from '../src/experiments/summary.ts';
import * as index from '../src/index.ts';
import { readEpisode } from '../src/store/episodes.ts';
import * as testing from '../src/testing.ts';
import { backfire, output } from './support/cli.ts';
import { fileWith, fromLines, readJson, readLines, scratch, TINY } from './support/files.ts';
import { withModel } from './support/oracle.ts';
import { readOwn, runExperiment } from './support/runs.ts';
import { scripted } from './support/scripted.ts';

describe('a7476a5', () => {
  const stored = (name) => join('test/fixtures/releases/a7476a5', name);
  const summaries = readJson(stored('summaries.json'));
  const { exports, types } = readJson(stored('interface.json'));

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
    ['probe', `probe --game sokoban --notation code --wording ${stored('wording.yaml')} --positions 3`],
    ['rollouts', 'rollouts --game sokoban --harness ban,verbatim --temperature 0.5 --max-turns 1 --episodes 2'],
  ])(
    'refuses to add to its %s folder, whose openings are no longer made, and says the way out',
    async (name, command) => {
      const out = copyOf(name);
      const { status, stderr } = await backfire([...command.split(' '), '--model', TINY, '--out', out]);
      expect([status, stderr]).toEqual([2, expect.stringMatching(/no longer made.*another --out/)]);
      expect(recordsIn(out)).toBe(recordsIn(stored(name)));
    },
  );

  it.each(['probe', 'rollouts'])('merges and compares its %s folder', async (name) => {
    const out = scratch();
    await output(['merge', stored(name), copyOf(name), '--out', out]);
    expect(fromLines(recordsIn(out))).toHaveLength(fromLines(recordsIn(stored(name))).length);
    expect(await output(['compare', stored(name), out])).toContain('paired on');
  });

  it('gives the very prompt that its probe scored, from the pool that it kept', async () => {
    const records = readLines(stored('probe/records.jsonl'));
    const lookup = lookupSettingsIn(stored('probe'));
    const requests = await Promise.all(records.map((record) => findRequest(record, lookup)));
    const scores = await withModel(TINY, (model) => model.score(requests));
    expect(scores.map(({ logprob }) => logprob)).toEqual(records.map(({ logprob }) => expect.closeTo(logprob, 3)));
  });

  it('forks its episode from the logged moves', async () => {
    const { header, events } = readEpisode(stored('episodes/lanes.jsonl'));
    const plan = forkPlan({ episode: 'e', header, events, lane: 0, turn: 1 }, { maxTurns: 2 });
    const forked = [];
    for await (const event of startEpisode(scripted(['?']), plan).events) forked.push(event);
    const given = (all) => all.filter(({ lane, actor }) => lane === 0 && actor === 'given').map(({ move }) => move);
    expect(given(forked)).toEqual(given(events));
    expect(forked.filter(({ type }) => type === 'attempt')).toHaveLength(2);
  });

  it.each([
    ['items', `probe --items ${stored('items.jsonl')} --conditions pre,fail`],
    ['routing', 'routing --labels true --memory 4 --orders 2 --runs 1 --seeds 2'],
  ])('adds to its %s folder, and does no key again', async (name, command) => {
    const out = copyOf(name);
    await output([...command.split(' '), '--model', TINY, '--out', out]);
    const [before, now] = [recordsIn(stored(name)), recordsIn(out)];
    expect([now.startsWith(before), now.length > before.length]).toEqual([true, true]);
    const keys = fromLines(now).map(({ key }) => key);
    expect(keys).toEqual([...new Set(keys)]);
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

  it('has its exports', () => {
    expect(Object.keys(index)).toEqual(expect.arrayContaining(exports.index));
    expect(Object.keys(testing)).toEqual(expect.arrayContaining(exports.testing));
    const declared = readFileSync('dist/src/index.d.ts', 'utf8')
      .match(/^export [^;]*/gm)
      .join(' ')
      .split(/\W+/);
    expect(declared).toEqual(expect.arrayContaining(types));
  });
});

describe('10f8c43', () => {
  const stored = (name) => join('test/fixtures/releases/10f8c43', name);
  const mine = { name: 'mine', path: stored('mine.yaml') };
  const pick = { name: 'pick', path: stored('pick.yaml') };
  const options = { game: ['connect4'], notation: ['code'], conditions: ['pre', 'fail'], positions: 4 };

  function runOnCopy(kind, name, more) {
    const folder = scratch();
    cpSync(stored(name), folder, { recursive: true });
    return withModel(TINY, (model) => runExperiment(kind, more, model, folder));
  }

  it('reads the harness in its episode as the one in its file, and scores a failure as it was scored', async () => {
    const { header, events } = readEpisode(stored('episode.jsonl'));
    expect(header.settings.variants).toEqual(readOwn([mine]));
    const gain = events.findLast(({ type }) => type === 'gain');
    const point = { episode: 'e', header, events, lane: 1, turn: gain.turn };
    const { scores } = await withModel(TINY, (model) => probeFailure(model, point));
    for (const name of ['pre', 'fail', 'abstract'])
      expect(scores.find(({ condition }) => condition === name).score.logprob).toBeCloseTo(gain[name], 3);
  });

  it.each([
    ['probe', { ...options, variant: [mine] }, 24],
    ['rollouts', { game: ['connect4'], harness: ['verbatim'], variant: [pick], episodes: 2, maxTurns: 1 }, 4],
  ])('adds to its %s folder under the same file', async (kind, more, total) => {
    const records = readLines(join(await runOnCopy(kind, kind, more), 'records.jsonl'));
    const before = readLines(stored(`${kind}/records.jsonl`));
    expect([records.slice(0, before.length), records.length]).toEqual([before, total]);
  });

  it('reports a probe whose ending offered a failed move, and neither adds to it nor misquotes it', async () => {
    expect(summarize([stored('offered')])[0].records).toBe(18);
    await expect(runOnCopy('probe', 'offered', { ...options, variant: [pick] })).rejects.toThrow('every legal move');
    const target = { item: 'connect4-0003-perturbed', condition: 'pick', candidate: 'failed' };
    await expect(findRequest(target, lookupSettingsIn(stored('offered')))).rejects.toThrow('every legal move');
  });
});

it('still takes a plug-in game named chat, in every format', async () => {
  const source = readFileSync('examples/tic-tac-toe.mjs', 'utf8').replace("name: 'tic-tac-toe'", "name: 'chat'");
  const args = ['prompt', '--plugin', fileWith(source, 'chat.mjs'), '--game', 'chat', '--opening', 1];
  expect(source).toContain("name: 'chat'");
  for (const format of ['chat', 'completion'])
    expect(await output([...args, '--format', format])).toMatch(/tic-tac-toe/i);
});
