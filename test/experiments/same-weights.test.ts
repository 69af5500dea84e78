/** Shards that name one model's folder in two ways. */
import { expect, it } from 'vitest';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { merge } from '../../src/experiments/merge.ts';
import { planRemedy } from '../../src/experiments/remedy/plan.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { scratch } from '../support/files.ts';
import { noisyPlayer } from '../support/remedies.ts';
import { complete, recordsIn } from '../support/runs.ts';

const OPTIONS = { game: ['sokoban'], positions: 2, episodes: 2, maxTurns: 2, candidates: ['move-dont'] };

function runAs(name, where) {
  const model = noisyPlayer({});
  const plan = planRemedy(OPTIONS, { catalog: BUILT_IN, notify() {} });
  return complete(plan, { ...model, info: { ...model.info, model: name, device: 'cpu' } }, where);
}

it('are one model in a report and in a merge, which lacks nothing under either name', async () => {
  const whole = await runAs('ckpt');
  const shards = [
    await runAs('ckpt', { shard: { index: 1, count: 2 } }),
    await runAs('/scratch/ckpt', { shard: { index: 2, count: 2 } }),
  ];
  const [merged] = merge(shards, scratch());
  expect(merged).toMatchObject({ records: recordsIn(whole).length, missing: [], conflicting: [] });
  await runAs('/scratch/ckpt', { folder: merged.folder });
  expect(recordsIn(merged.folder).map(({ model }) => model)).toEqual(recordsIn(whole).map(() => 'ckpt'));
  const answerIn = (folders) => summarize(folders).map(({ findings, warnings }) => ({ findings, warnings }));
  expect([answerIn(shards), answerIn([merged.folder])]).toEqual([answerIn([whole]), answerIn([whole])]);
});
