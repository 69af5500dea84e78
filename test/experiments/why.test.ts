/** The experiment `why`, on a model whose copying head is planted, and on a real engine. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { summarize } from '../../src/experiments/summary.ts';
import { randomWords } from '../../src/experiments/why/scoring.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, scratch, TINY, toLines } from '../support/files.ts';
import { recordsIn, runExperiment } from '../support/runs.ts';
import { scripted } from '../support/scripted.ts';

/** Head 2.1 copies the last move, for 2 nats, and head 4.0 copies random words. Hiding anything else does nothing. */
function planted() {
  const asked = [];
  const scoreOf = ({ prompt: { messages }, continuation, hide = [] }) => {
    const blinds = (head) => (each) => !each.heads || each.heads.some((own) => `${own}` === head);
    if (!messages) return hide.some(blinds('4,0')) ? -3 : -1;
    const last = messages.length - 2;
    const copies = messages[last]?.content === continuation && messages.at(-1).content.includes('move:');
    return copies && !hide.filter(({ message }) => message === last).some(blinds('2,1')) ? -1 : -3;
  };
  const score = async (requests) => {
    asked.push(...requests);
    return requests.map((request) => ({ logprob: scoreOf(request), tokens: 1, greedy: false }));
  };
  const tokenize = () => ({ context: [0], continuation: [0] });
  return { ...scripted([''], { score, tokenize, architecture: { layers: 6, heads: 5 } }), asked };
}

const SMALL = { game: ['othello'], rank: 2, positions: 6, words: 2 };

it('finds a planted head on some positions, and confirms it on the others against random heads', async () => {
  const model = planted();
  const folder = await runExperiment('why', SMALL, model);
  const [{ models, findings }] = summarize([folder]);
  const [{ hidden, moves, words }] = models;
  expect([moves.heads[0], words.heads[0]]).toEqual([
    { head: [2, 1], change: -2 },
    { head: [4, 0], change: -2 },
  ]);
  const changes = Object.fromEntries(Object.entries(hidden).map(([name, { change }]) => [name, change?.mean]));
  expect(changes).toMatchObject({
    pre: -2,
    move: -2,
    'move-reply': -2,
    error: 0,
    board: 0,
    system: 0,
    'top-4': -2,
    'top-12': -2,
    'random-4': 0,
    'same-layers-4': 0,
  });
  expect([hidden.move.correctChange.mean, hidden['random-4'].topAgainst.mean]).toEqual([0, -2]);
  expect(findings[1]).toMatch(/4 of 30 heads \(2\.1, .*makes it less likely, at −2\.00 nats/);

  const itemsOf = (kind) =>
    recordsIn(folder)
      .filter((each) => each.kind === kind && each.game === 'othello')
      .map(({ position }) => Number(position.slice(-4)));
  expect([itemsOf('scan'), itemsOf('item')]).toEqual([
    [1, 2],
    [3, 4, 5, 6, 7, 8],
  ]);
  const sets = model.asked
    .filter(({ prompt }) => prompt.messages)
    .map(({ hide }) => hide?.[0].heads)
    .filter((heads) => heads?.length > 1);
  expect(new Set(sets.map((heads) => new Set(heads.map(String)).size))).toEqual(new Set([4, 12]));
});

it('goes on with more positions to the records of one whole run, and refuses another ranking', async () => {
  const folder = await runExperiment('why', { ...SMALL, positions: 2, words: 0 }, planted());
  await runExperiment('why', SMALL, planted(), folder);
  expect(recordsIn(folder)).toEqual(recordsIn(await runExperiment('why', SMALL, planted())));
  await expect(runExperiment('why', { ...SMALL, rank: 3 }, planted(), folder)).rejects.toThrow('rank');
});

it("keeps the items of one of a user's tasks on one side", async () => {
  const item = (task_id, index) => ({
    item_id: `i${index}`,
    task_id,
    goal: 'Go.',
    failed_action: 'go()',
    obs_fail: 'No.',
  });
  const items = fileWith(toLines(['a', 'b', 'a'].map(item)));
  const folder = await runExperiment('why', { items, rank: 1, words: 0 }, planted());
  expect(recordsIn(folder).map(({ item: id, kind }) => `${id} ${kind}`)).toEqual(['i0 scan', 'i2 scan', 'i1 item']);
  await expect(runExperiment('why', { items, rank: 2 }, planted())).rejects.toThrow('a smaller --rank');
});

it('hides, in a list of random words, the one that followed the last word before', () => {
  for (let trial = 0; trial < 20; trial++) {
    const {
      prompt: { prompt: text },
      continuation,
      hide: [{ from, to }],
    } = randomWords(1, trial);
    expect(text.slice(from, to)).toBe(continuation);
    expect(text.slice(0, from).split(' ').at(-1)).toBe(text.split(' ').at(-1));
    expect(text.split(' ').filter((word) => ` ${word}` === continuation)).toHaveLength(1);
  }
});

it('runs on the engine, with a map of heads on its page, and is refused on a server', async () => {
  const folder = scratch();
  const page = join(folder, 'why.html');
  const args = ['why', '--game', 'sokoban', '--rank', 1, '--positions', 2, '--words', 1, '--out', join(folder, 'run')];
  const { models } = JSON.parse(await output([...args, '--model', TINY, '--json', '--html', page]));
  expect(models[0].moves.heads.map(({ change }) => change)).not.toContain(0);
  expect(readFileSync(page, 'utf8')).toMatch(/Which heads carry the failed move\?.*?<svg/s);
  expect(await backfire([...args, '--model', 'vllm:m'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot hide tokens'),
  });
});
