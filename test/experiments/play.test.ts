import { cpSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { connect4 } from '../../games/connect4/index.ts';
import { opening } from '../../games/opening.ts';
import { sokoban } from '../../games/sokoban/index.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { range } from '../../src/core/lists.ts';
import { decisions, isInPrefix } from '../../src/experiments/probe/positions.ts';
import { playJudge } from '../../src/experiments/rollouts/play.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { fileWith, scratch } from '../support/files.ts';
import { recordsIn, runExperiment } from '../support/runs.ts';
import { playOut, ROOM, scripted } from '../support/scripted.ts';

async function playOf(replies, settings) {
  const { header, events } = await playOut(scripted(replies), { opening: 0, maxTurns: replies.length, ...settings });
  return playJudge(BUILT_IN)(header.settings, events);
}

describe('progress', () => {
  // The room is solved by D R R U R D, and no faster.
  it.each([
    ['UUL', { legalMoves: 0, progress: 6 }],
    ['UDRR', { legalMoves: 3, progress: 3 }],
    ['DRRR', { legalMoves: 3, progress: 3 }],
    ['DRRURD', { legalMoves: 6, progress: 0 }],
  ])('in Sokoban is the closest that %s came', async (moves, wanted) => {
    expect(await playOf([...moves], { level: ROOM })).toMatchObject(wanted);
  });

  it('in Othello is the disc margin after the answer', async () => {
    // One disc placed and one flipped on each side leaves three and three.
    expect(await playOf(['d3', 'a1'], { game: 'othello' })).toMatchObject({ legalMoves: 1, progress: 0 });
  });

  it('in Connect Four counts the turns survived, and a win as all of them', () => {
    const after = (moves) =>
      [...moves].reduce((position, move) => connect4.play(position, move).position, connect4.start(1));
    const measure = (moves) => connect4.progress.measure([after('AG'), after(moves)]);
    expect([measure('AGBGAGBG'), measure('AGAGAGA')]).toEqual([3, 20]);
  });
});

it('gives the random player the same start and turns, where its chances can be counted by hand', async () => {
  // The only legal move pushes the box home.
  const { random } = await playOf(['L'], { level: '#####\n#@$.#\n#####' });
  expect(random).toEqual({ legalMoves: 1, progress: 0, won: 1, lost: 0, drawn: 0 });
  expect((await playOf(['?', '?', '?'], { game: 'othello' })).random.legalMoves).toBe(3);
});

it('plays every notation and temperature of a list, and pairs play against the random player', async () => {
  const options = { level: fileWith(ROOM), opening: 0, harness: ['verbatim', 'clean'], maxTurns: 6, episodes: 1 };
  const solver = scripted(({ messages }) =>
    messages[0].content.includes('one letter') ? 'DRRURD'[(messages.length - 2) / 2] : '0',
  );
  const folder = await runExperiment(
    'rollouts',
    { ...options, notation: ['code', 'index'], temperature: [0, 0.5] },
    solver,
  );
  const [{ strata }] = summarize([folder]);
  expect(
    strata.map(({ notation, temperature, harnesses }) => [notation, temperature, harnesses.clean.won.mean]),
  ).toEqual([
    ['code', 0, 1],
    ['code', 0.5, 1],
    ['index', 0, 0],
    ['index', 0.5, 0],
  ]);
  const [{ progress, againstRandom, randomPlayer }] = strata;
  expect(progress[0].harnesses.clean).toMatchObject({
    value: { mean: 0 },
    againstBaseline: { mean: 0 },
    againstRandom: { mean: -recordsIn(folder)[0].play.random.progress },
  });
  expect(againstRandom.verbatim.won.mean).toBe(1 - randomPlayer.won.mean);
});

it("reads an older run's play from its logs", () => {
  const folder = scratch();
  cpSync('test/fixtures/releases/a7476a5/rollouts', folder, { recursive: true });
  const [record] = recordsIn(folder).filter(({ harness }) => harness === 'ban');
  const [{ harnesses, progress }] = summarize([folder])[0].strata;
  expect([harnesses.ban.legalMoves.mean, progress[0].name]).toEqual([
    record.attempts - record.failures,
    'distance to the solution',
  ]);
});

it('gives Sokoban openings of three moves that never undo themselves', () => {
  const openings = range(200).map((seed) =>
    opening(sokoban, sokoban.start(seed), { length: 3, opponent: 'random', seed }).moves.join(''),
  );
  expect(openings.filter((moves) => /UD|DU|LR|RL/.test(moves))).toEqual([]);
  expect(openings.filter(({ length }) => length < 3).length).toBeLessThan(10);
});

it("balances Sokoban's pool over whether the failed move was played before, within each kind of failure", () => {
  const sides = decisions(sokoban, 1, 60).map((decision) => isInPrefix(decision, decision.failed.perturbed));
  for (const kind of range(3)) expect(sides.filter((side, place) => side && place % 3 === kind)).toHaveLength(10);
});
