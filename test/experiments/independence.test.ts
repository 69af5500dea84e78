/** A record depends on its key alone: not on the other keys, their order, the shard or how many run at once. */
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { conditionsNamed } from '../../harnesses/listed.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { gameProbe } from '../../src/experiments/probe/games.ts';
import { planRollouts } from '../../src/experiments/rollouts/plan.ts';
import { planRouting } from '../../src/experiments/routing/plan.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { REAL_MODEL, readLines, TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { complete } from '../support/runs.ts';

let model: object;
beforeAll(async () => {
  model = await loadLocalModel(TINY, { device: 'cpu' });
});
afterAll(() => model.close());

/** Each record, with the replies of its episode if it has one. */
function resultsIn(folder) {
  return readLines(join(folder, 'records.jsonl')).map((record) => ({
    ...record,
    replies: record.episode && readLines(join(folder, 'episodes', record.episode)).flatMap(({ reply }) => reply ?? []),
  }));
}

const nearly = (record) =>
  JSON.parse(JSON.stringify(record), (_, value) => (typeof value === 'number' ? expect.closeTo(value, 3) : value));
const some = (values) => fc.shuffledSubarray(values, { minLength: 1 });

const EXPERIMENTS = {
  rollouts: {
    plan: (options) => planRollouts({ temperature: [0.5], maxTurns: 3, ...options }, { catalog: BUILT_IN }),
    lists: { game: ['sokoban', 'connect4'], harness: ['verbatim', 'ban', 'legal', 'abstract-ban'] },
    size: 'episodes',
  },
  probe: {
    plan: (options) =>
      gameProbe({
        seed: 1,
        formats: ['chat'],
        notations: ['code'],
        added: [],
        catalog: BUILT_IN,
        ...options,
        conditions: conditionsNamed(options.conditions),
      }),
    lists: {
      games: ['sokoban', 'othello'],
      sources: ['perturbed', 'random', 'proposed'],
      conditions: ['pre', 'fail', 'other'],
    },
    size: 'positions',
  },
  routing: {
    plan: (options) => planRouting({ experiment: ['fixed'], runs: 1, orders: 2, temperature: [0.7], ...options }, {}),
    lists: { labels: ['true', 'flipped', 'random'], memory: [4, 8] },
    size: 'seeds',
  },
};

it.each(Object.entries(EXPERIMENTS))(
  'gives a key of %s the same record in any run',
  async (_, { plan, lists, size }) => {
    const whole = resultsIn(await complete(plan({ ...lists, [size]: 2 }), model));
    const byKey = new Map(whole.map((record) => [record.key, record]));
    const options = fc.record({
      ...Object.fromEntries(Object.entries(lists).map(([name, values]) => [name, some(values)])),
      [size]: fc.constantFrom(2, 1),
    });
    const shards = fc.constantFrom(undefined, { index: 1, count: 2 }, { index: 2, count: 2 });
    let compared = 0;
    await fc.assert(
      fc.asyncProperty(options, shards, fc.integer({ min: 1, max: 8 }), async (chosen, shard, together) => {
        const folder = await complete({ ...(await plan(chosen)), together }, model, { shard });
        for (const record of resultsIn(folder)) {
          expect(record).toEqual(nearly(byKey.get(record.key)));
          compared++;
        }
      }),
      { numRuns: 8 },
    );
    expect(compared).toBeGreaterThan(10);
  },
);

it.runIf(process.env.BACKFIRE_TEST_EXTRAS)(
  "plays a real model's sampled episodes alike with and without a ban beside them",
  () =>
    withModel(REAL_MODEL, async (real) => {
      const play = async (harnesses) => {
        const options = { temperature: [0.5], maxTurns: 5, game: ['sokoban'], harness: harnesses, episodes: 3 };
        const experiment = planRollouts(options, { catalog: BUILT_IN });
        return resultsIn(await complete(experiment, real)).filter(({ harness }) => harness === 'verbatim');
      };
      const beside = await play(['ban', 'verbatim']);
      expect(beside.toSorted((a, b) => a.seed - b.seed)).toEqual(await play(['verbatim']));
      expect(beside.some(({ repeats }) => repeats > 0)).toBe(true);
    }),
);
