/** How often no effect at all is called a clear one: on made-up noise, and on the kept records with their effects removed. */
import { describe, expect, it } from 'vitest';
import { withRecords } from '../../findings/records.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { groupBy, mean, range } from '../../src/core/lists.ts';
import { seeded } from '../../src/core/random.ts';
import { differencesOf } from '../../src/experiments/measures.ts';
import { experimentOf } from '../../src/experiments/summary.ts';
import { EFFECT, meanOver, RATE, RATE_DIFFERENCE } from '../../src/stats/estimate.ts';
import { slopeOf } from '../../src/stats/regression.ts';

const TRIALS = 2000;
const SIZES = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 30, 40];

const normal = ({ float }) => Math.sqrt(-2 * Math.log(1 - float())) * Math.cos(2 * Math.PI * float());
const share = ({ float }, rate, trials) => range(trials).filter(() => float() < rate).length / trials;
const difference = (rate, trials) => (random) => [share(random, rate, trials) - share(random, rate, trials)];

function unequalClusters(random) {
  const shared = normal(random);
  return range(1 + Math.floor(5 * random.float())).map(() => shared + normal(random));
}

/** `estimateOn` is given a source of chance and the clusters' names. */
function shareClear(clusters, estimateOn, trials = TRIALS) {
  const random = seeded('noise', clusters);
  const names = range(clusters).map(String);
  return range(trials).filter(() => estimateOn(random, names)?.clear).length / trials;
}

const meanOf = (drawCluster, scale) => (random, names) => {
  const noise = names.flatMap((cluster) => drawCluster(random).map((value) => ({ cluster, value })));
  return meanOver(noise, ({ value }) => value, { ...scale, resamples: 500 });
};

function expectFewAlarms(sizes, estimateOn) {
  const alarms = sizes.map((clusters) => [clusters, shareClear(clusters, estimateOn)]);
  expect(alarms.filter(([, rate]) => rate > 0.07)).toEqual([]);
}

it.each([
  ['a mean of normal noise', EFFECT, (random) => [normal(random)]],
  ['a mean of uniform noise', EFFECT, ({ float }) => [float() - 0.5]],
  ['a mean of exponential noise', EFFECT, ({ float }) => [-Math.log(1 - float()) - 1]],
  ['a mean of lognormal noise', EFFECT, (random) => [Math.exp(0.5) - Math.exp(normal(random))]],
  ['a mean over unequal clusters', EFFECT, unequalClusters],
  ['a difference of rates from one trial each', RATE_DIFFERENCE, difference(0.5, 1)],
  ['a difference of rare rates', RATE_DIFFERENCE, difference(0.1, 3)],
  ['a difference of rates from ten trials each', RATE_DIFFERENCE, difference(0.5, 10)],
  ['an accuracy at chance', { ...RATE, noEffect: 0.25 }, (random) => [share(random, 0.25, 8)]],
])('raises false alarms at most 7 times in 100 for %s', (_, scale, drawCluster) => {
  expectFewAlarms(SIZES, meanOf(drawCluster, scale));
});

it.each([
  [1, 0.7],
  [1.5, 0.95],
])('finds an effect of %d standard deviations in twelve clusters', (effect, power) => {
  const drawCluster = (random) => [effect + normal(random)];
  expect(shareClear(12, meanOf(drawCluster, EFFECT))).toBeGreaterThan(power);
});

it.each([
  [12, 1, 2],
  [10, 0, 2],
  [11, 1, 0],
  [8, 0, 22],
  [20, 3, 7],
])('finds %i wins against %i losses and %i ties, as the sign test does at 1%%', (wins, losses, ties) => {
  const values = [...Array(wins).fill(1), ...Array(losses).fill(-1), ...Array(ties).fill(0)];
  const rows = values.map((value, at) => ({ cluster: `${at}`, value }));
  expect(meanOver(rows, ({ value }) => value, RATE_DIFFERENCE).clear).toBe(true);
});

it.each([3, 4, 5, 6, 8, 12])(
  'raises few where only %i of 42 clusters differ, under every choice of signs',
  (differing) => {
    let ways = 1;
    let clear = 0;
    for (const above of range(differing + 1)) {
      const values = range(42).map((at) => ({ cluster: `${at}`, value: at < above ? 1 : -Number(at < differing) }));
      if (meanOver(values, ({ value }) => value, RATE_DIFFERENCE).clear) clear += ways;
      ways *= (differing - above) / (above + 1);
    }
    expect(clear / 2 ** differing).toBeLessThanOrEqual(0.07);
  },
);

describe('on the kept records', () => {
  const [probe, play, routing] = withRecords((runsOf) =>
    ['flattening', 'play', 'routing'].map(runsOf).map((runs) => experimentOf(runs[0].manifest).rows(runs, BUILT_IN)),
  );
  const byModel = (rows) => [...groupBy(rows, ({ fields }) => fields.model).values()];
  const measureOf = ({ measures }, name) => measures.find((measure) => measure.name === name);
  const slips = byModel(probe.all.filter(({ fields }) => !fields.proposed));

  it.each(['gain', 'copy', 'sem'])('raises few for %s, with its signs shuffled or its mean taken away', (name) => {
    const columns = slips.map((rows) => rows.map(({ fields }) => fields[name]));
    const centred = columns.map((values) => values.map((value) => value - mean(values)));
    const signed = (random, values) => [random.pick([-1, 1]) * random.pick(values)];
    for (const [all, draw] of [
      [columns, signed],
      [centred, (random, values) => [random.pick(values)]],
    ]) {
      expectFewAlarms([4, 8, 12, 20], (random, names) => {
        const values = random.pick(all);
        return meanOf(() => draw(random, values), EFFECT)(random, names);
      });
    }
  });

  it('raises few for a slope, with the scores after the trace shuffled', () => {
    const slopeOn = (random, names) => {
      const rows = random.pick(slips);
      const draw = (name) => random.pick(rows).fields[name];
      return slopeOf(names.map((cluster) => ({ cluster, x: draw('logprob.pre'), y: draw('logprob.fail') })));
    };
    expectFewAlarms([6, 12, 20], slopeOn);
  });

  it.each([
    [play, 'exactRepeat'],
    [play, 'legalMoves'],
    [play, 'won'],
    [play, 'progress.sokoban'],
    [routing, 'accuracy'],
  ])('raises few with the harnesses or labels shuffled (%#)', (rows, name) => {
    const measure = { ...measureOf(rows, name), replies: [] };
    const measured = rows.all.filter(({ fields }) => Number.isFinite(fields[name]));
    const alike = [...groupBy(measured, ({ cluster, fields }) => `${fields.model} ${cluster}`).values()];
    expectFewAlarms([6, 12, 20], (random, names) => {
      const pairs = names.map((cluster) => {
        const members = random.pick(alike);
        return { cluster, a: random.pick(members), b: random.pick(members) };
      });
      return differencesOf(pairs, [measure])[name];
    });
  });

  describe.each(['won', 'legalMoves'])('%s against the random player', (name) => {
    /** Each playout is won as often as the random player's really were from that start, and a win ends it early. */
    const againstRandom = (starts, chanceOf) => (random, names) => {
      const playout = (chance) =>
        random.float() < chance ? { won: 1, legalMoves: 3 + random.below(8) } : { won: 0, legalMoves: 12 };
      const pairs = names.map((cluster) => {
        const chance = random.pick(starts).fields['random.won'];
        const average = mean(range(10).map(() => playout(chance)[name]));
        const a = { cluster, playouts: 10, fields: { [name]: average } };
        return { cluster, a, b: { cluster, fields: playout(chanceOf(chance)) } };
      });
      return differencesOf(pairs, [measureOf(play, name)])[name];
    };

    it.each(['sokoban', 'connect4', 'every game'])('raises few for another random player, in %s', (game) => {
      const starts = play.all.filter(({ fields }) => [fields.game, 'every game'].includes(game));
      expectFewAlarms(
        [6, 10, 15, 20],
        againstRandom(starts, (chance) => chance),
      );
    });

    it('finds a player that nearly always wins, in twelve seeds', () => {
      const winner = againstRandom(play.all, () => 0.95);
      expect(shareClear(12, winner, 300)).toBeGreaterThan(name === 'won' ? 0.9 : 0.7);
    });
  });
});
