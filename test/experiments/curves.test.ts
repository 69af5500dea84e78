import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { opponentTurn } from '../../games/opponents.ts';
import { judgeMove, positionAfter } from '../../games/rules.ts';
import { range } from '../../src/core/lists.ts';
import { gameScene } from '../../src/experiments/probe/game-scene.ts';
import { decisions } from '../../src/experiments/probe/positions.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { pair, runWith } from '../support/runs.ts';

describe.each(games)('the curves of $name', (game) => {
  const scenes = () =>
    Promise.all(
      decisions(game, 1, 4).map(async (decision) => {
        const view = { decision, format: 'chat', notation: 'code' };
        const scene = await gameScene(view, 'perturbed', decision.failed.perturbed, { curves: ['dose', 'distance'] });
        const start = 2 * scene.history.steps.length;
        const { action, result } = scene.history.steps.at(-1);
        const tails = scene.added.map(({ condition, prompt }) => [
          condition,
          prompt.messages.slice(start).map(({ content }) => content),
        ]);
        return { decision, record: [action, result], tails: Object.fromEntries(tails) };
      }),
    );

  it('hold the trace so many times, or once and then legal turns after which the move still fails', async () => {
    let points = 0;
    for (const { decision, record, tails } of await scenes()) {
      for (const count of [3, 8]) expect(tails[`dose-${count}`]).toEqual(range(count).flatMap(() => record));
      for (const turns of range(9).filter((each) => tails[`distance-${each}`])) {
        const without = tails[`distance-${turns}:pre`];
        expect([without.length, tails[`distance-${turns}`]]).toEqual([2 * turns, [...record, ...without]]);
        let { position } = decision;
        for (const move of without.filter((_, index) => index % 2 === 0)) {
          expect([move === record[0], judgeMove(game, position, move).verdict]).toEqual([false, 'legal']);
          position = opponentTurn(game, positionAfter(game, position, move), 'random', decision.seed).position;
        }
        expect(judgeMove(game, position, record[0]).verdict).not.toBe('legal');
        points++;
      }
    }
    expect(points).toBeGreaterThan(12);
  });
});

it('sets each distance against its own transcript, and its change against the same items', () => {
  const far = (position, pre, logprob) => [
    ...pair(position, { 'distance-2:pre': pre }),
    ...pair(position, { 'distance-2': logprob }, { ownPre: true }),
  ];
  const records = [
    ...pair(1, { pre: -6, fail: -2, twice: -1, 'dose-3': -0.5 }),
    ...pair(2, { pre: -9, fail: -1, twice: -1, 'dose-3': -0.5 }),
    ...pair(3, { pre: -50, fail: -1, twice: -1 }),
    ...far(1, -4, -3),
  ];
  const [{ dose, distance, remedies }] = summarize([runWith('probe', records)])[0].strata;
  expect(dose.slice(0, 3).map(({ gain }) => gain.mean)).toEqual([-6, -6.5, -7]);
  expect(distance[2]).toMatchObject({ at: 2, gain: { mean: -1, n: 1 }, gainChange: { mean: 3 } });
  expect(remedies.map(({ condition }) => condition)).toEqual(['fail', 'twice']);
});
