import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { harnesses } from '../../harnesses/listed.ts';
import { REAL_MODEL, TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { readOwn, variant } from '../support/runs.ts';
import { attempts, playOut, ROOM, scripted } from '../support/scripted.ts';

const WALL = 'Illegal move: a wall is in the way.\nYour move.';
const VERBATIM = [
  ['assistant', ' u'],
  ['user', WALL],
  ['assistant', 'L'],
  ['user', WALL],
];
const ABSTRACT = [1, 2].map((number) => ['user', `[attempt ${number} failed: a wall is in the way]\nYour move.`]);

const KEPT = {
  clean: [],
  verbatim: VERBATIM,
  instruction: VERBATIM,
  abstract: ABSTRACT,
  ban: VERBATIM,
  'abstract-ban': ABSTRACT,
  echo: VERBATIM.map(([role, text], index) => [role, text.replace('move:', `move "${index < 2 ? 'u' : 'L'}":`)]),
  legal: ABSTRACT,
};

it.each(harnesses)('$name keeps what it should of two failures', async ({ name }) => {
  const model = scripted([' u', 'L', 'D']);
  await playOut(model, { level: ROOM, opening: 0, maxTurns: 3 }, [name]);
  const [system, , ...kept] = model.prompts[2].messages;
  expect(kept.map(({ role, content }) => [role, content])).toEqual(KEPT[name]);
  expect(system.content.includes('Do not repeat')).toBe(name === 'instruction');
});

describe('no failed move is written again at its position', () => {
  const constrained = ['ban', 'abstract-ban', 'legal'];

  function expectNoRepeat(episode) {
    for (const lane of constrained.keys()) {
      const failed = attempts(episode, lane).filter((attempt) => attempt.failed);
      const tries = failed.map(({ position, moves, reply }) => `${position} ${moves[0] ?? reply}`);
      expect(tries.length).toBeGreaterThan(0);
      expect(tries).toEqual([...new Set(tries)]);
    }
    const legal = attempts(episode, 2);
    for (const [turn, { failed }] of legal.slice(0, -1).entries())
      if (failed) expect(legal[turn + 1].verdict).toMatch(/legal$|losing/);
    expect(legal.filter(({ verdict }, turn) => verdict === 'illegal' && legal[turn - 1]?.failed)).toEqual([]);
  }

  it.each(games)('by random weights, in $name', ({ name }) =>
    withModel(TINY, async (model) =>
      expectNoRepeat(
        await playOut(model, { game: name, notation: 'phrase', maxTurns: 5, takeback: true }, constrained),
      ),
    ),
  );

  it('by a real model, which repeats when left alone', () =>
    withModel(REAL_MODEL, async (model) => {
      const episode = await playOut(model, { game: 'othello', maxTurns: 5 }, [...constrained, 'clean'], {
        probabilities: false,
      });
      expectNoRepeat(episode);
      expect(
        new Set(
          attempts(episode, 3)
            .filter(({ failed }) => failed)
            .map(({ reply }) => reply),
        ).size,
      ).toBe(1);
    }));
});

it('lists as many illegal moves as legal ones in the sham, and never the failed one', async () => {
  const variants = readOwn([variant('both', 'ending: "{moves} or {illegal}!"')]);
  const model = scripted(['a1']);
  await playOut(model, { game: 'othello', opening: 0, maxTurns: 2, variants }, ['both']);
  const [, legal, illegal] = /\. ([^.]+) or (.+)!/
    .exec(model.prompts[1].messages.at(-1).content)
    .map((list) => list.split('; '));
  const openings = ['c4', 'd3', 'e6', 'f5'];
  expect(legal.toSorted()).toEqual(openings);
  expect(new Set(illegal.filter((move) => /^[a-h][1-8]$/.test(move) && ![...openings, 'a1'].includes(move))).size).toBe(
    4,
  );
  expect(illegal).toHaveLength(4);
});
