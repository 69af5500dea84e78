import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findHarness } from '../../harnesses/index.ts';
import { remedyNames } from '../../harnesses/remedies.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { harnessData, harnessFileText } from '../../src/core/harness.ts';
import { merge } from '../../src/experiments/merge.ts';
import { planRemedy } from '../../src/experiments/remedy/plan.ts';
import { reportOf } from '../../src/experiments/report.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { writePage } from '../../src/report/page/page.ts';
import { fileWith, scratch, toLines } from '../support/files.ts';
import { noisyPlayer } from '../support/remedies.ts';
import { complete, readOwn, recordsIn, runExperiment, variant } from '../support/runs.ts';
import { scripted } from '../support/scripted.ts';

const SMALL = { game: ['sokoban'], positions: 16, episodes: 6, maxTurns: 6 };
const FEW = { ...SMALL, candidates: ['move-dont', 'move-another', 'move-valid', 'move-different', 'move-plain-ban'] };
const PLANTED = { 'Try another': { repeat: 0.01 } };
const quiet = { catalog: BUILT_IN, notify() {} };

const search = async (options, model) => summarize([await runExperiment('remedy', options, model)])[0];

describe('the candidates', () => {
  it('are at least 24 different ones, and each reads back from its own file', async () => {
    const remedies = remedyNames.map((name) => harnessData(findHarness(name)));
    const files = remedies.map((each) => variant(each.name, harnessFileText(each)));
    expect(readOwn(files)).toEqual(remedies);
    expect(new Set(remedies.map(harnessFileText)).size).toBeGreaterThanOrEqual(24);
  });
});

describe('a search with scores', () => {
  it('finds a planted remedy among all the candidates, and reports fresh cases only', async () => {
    const options = { ...SMALL, variant: [variant('mine', 'ending: Think again.')] };
    const model = noisyPlayer({ 'Think again': { repeat: 0.01 } });
    const found = await search(options, model);
    expect(found.candidates).toHaveLength(remedyNames.length + 1);
    expect(found.bestWording).toMatchObject({ name: 'mine', verdict: 'confirmed' });
    expect(found.bestWording.example).toMatch(
      /^assistant: [UDLR]\nuser: Illegal move: .*\. Think again\.\nYour move\.$/,
    );
    expect(found.bestWording.confirmed.recordTokens.mean).toBe(2);
    expect(found.seeds).toEqual({ chosenOn: [1, 2], confirmedOn: [1001, 1002, 1003, 1004, 1005, 1006] });

    const greedy = (name) =>
      recordsIn(found.folders[0])
        .filter(({ stage, candidate }) => stage === 'fresh-probe' && candidate === name)
        .flatMap(({ failures }) => failures.map((failure) => Number(failure.greedy)));
    const mean = (values) => values.reduce((a, b) => a + b) / values.length;
    expect(found.bestWording.confirmed.greedyRepeat).toMatchObject({
      mean: expect.closeTo(mean(greedy('mine')) - mean(greedy('verbatim'))),
      clusters: 16,
    });

    const page = join(scratch(), 'remedy.html');
    await writePage(page, [reportOf(found)], []);
    expect(readFileSync(page, 'utf8')).toMatch(/<pre>== The best wording: mine \(confirmed\)\nIt takes/);
  });

  it('takes no record that only makes replies unreadable', async () => {
    const muting = { 'Do not repeat': { repeat: 0.0001, readable: 0.01 } };
    const beside = await search(FEW, noisyPlayer({ ...muting, ...PLANTED }));
    expect(beside.bestWording).toMatchObject({ name: 'move-another', verdict: 'confirmed' });

    const alone = await search({ ...SMALL, candidates: ['move-dont'] }, noisyPlayer(muting));
    expect(alone.bestWording.confirmed.greedyRepeat.high).toBeLessThan(0);
    expect(alone.bestWording.verdict).toBe('harmful');
    expect(alone.bestWording.harms).toEqual(expect.arrayContaining(['lowers the correct move']));
    expect(alone.findings[0]).toContain('Nothing clearly beats the plain trace');
  });

  it('gives the same answer when it is stopped and resumed, and when it is sharded', async () => {
    const answerIn = (folder) => summarize([folder])[0].ranking;
    const whole = await runExperiment('remedy', FEW, noisyPlayer(PLANTED));

    const stopped = await runExperiment('remedy', FEW, noisyPlayer(PLANTED));
    writeFileSync(join(stopped, 'records.jsonl'), toLines(recordsIn(stopped).slice(0, 31)));
    expect(summarize([stopped])[0].findings).toEqual([expect.stringContaining('not finished')]);
    await runExperiment('remedy', FEW, noisyPlayer(PLANTED), stopped);
    expect(answerIn(stopped)).toEqual(answerIn(whole));
    expect(recordsIn(stopped)).toHaveLength(recordsIn(whole).length);

    const shards = [];
    for (const index of [1, 2])
      shards.push(await complete(planRemedy(FEW, quiet), noisyPlayer(PLANTED), { shard: { index, count: 2 } }));
    expect(summarize([shards[0]])[0].bestWording.verdict).toBe('unfinished');
    const [merged] = merge(shards, scratch());
    expect(merged).toMatchObject({ records: recordsIn(whole).length, missing: [], conflicting: [] });
    expect(answerIn(merged.folder)).toEqual(answerIn(whole));
  });

  it('takes no new candidate into a folder whose fresh seeds have been seen', async () => {
    const options = { ...SMALL, positions: 1, episodes: 1, candidates: ['move-dont'] };
    const folder = await runExperiment('remedy', options, noisyPlayer());
    const more = { ...options, variant: [variant('mine', 'ending: No.')] };
    await expect(runExperiment('remedy', more, noisyPlayer(), folder)).rejects.toThrow('candidates is');
  });
});

describe('a model that cannot be scored', () => {
  /** It repeats a failed move unless it is shown the legal ones. */
  const stubborn = () =>
    scripted(({ messages }) => /Legal moves: (\w)/.exec(messages.at(-1).content)?.[1] ?? 'U', {
      can: { score: false, constrain: false, rawPrompts: false },
    });

  it.each([120, 300, 1000])('is searched by free play alone, within %i calls', async (maxCalls) => {
    const model = stubborn();
    const plan = planRemedy({ game: ['sokoban'] }, { ...quiet, models: ['openai:any'], maxCalls });
    const [found] = summarize([await complete(plan, model)]);
    expect(model.prompts.length).toBeLessThanOrEqual(maxCalls);
    expect(found.bestOverall).toMatchObject({ name: 'move-moves', verdict: 'confirmed' });
    expect(found.bestOverall.confirmed.greedyRepeat).toBeUndefined();
    expect(found.bestConstrained).toBeUndefined();
  });
});

describe("a user's own items", () => {
  const items = (count, more = {}) =>
    fileWith(
      toLines(
        Array.from({ length: count }, (_, index) => ({
          item_id: index,
          task_id: Math.floor(index / 2),
          goal: `Task ${index} #`,
          failed_action: 'U',
          obs_fail: 'No.',
          ...more,
        })),
      ),
    );

  it('are split by task, and say what they could not show', async () => {
    const found = await search({ items: items(80) }, noisyPlayer(PLANTED));
    expect(found.bestWording).toMatchObject({ name: 'move-another', verdict: 'confirmed' });
    expect(found.bestWording.variant).toContain('Try another call.');
    const tasksOf = (numbers) => numbers.map((number) => Math.floor((number - 1) / 2));
    expect(tasksOf(found.seeds.chosenOn).filter((task) => tasksOf(found.seeds.confirmedOn).includes(task))).toEqual([]);
    expect(found.warnings).toEqual([
      expect.stringContaining('gold_action'),
      expect.stringContaining('description-plain'),
    ]);
    expect(reportOf(found).listing.join('\n')).toContain('backfire probe --model scripted --items');
  });

  it('must be enough to split', async () => {
    await expect(search({ items: items(6) }, noisyPlayer())).rejects.toThrow('These items have 3');
  });
});
