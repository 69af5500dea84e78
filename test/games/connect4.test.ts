import { expect, it } from 'vitest';
import { connect4 } from '../../games/connect4/index.ts';
import { drop, openColumns, START } from '../../games/connect4/rules.ts';
import { judgeMove } from '../../games/rules.ts';

const played = (columns) => [...columns].map(Number).reduce(drop, START);

it('gives the published numbers of positions (OEIS A212693) and of move sequences', () => {
  let level = new Map([['', { position: START, ways: 1 }]]);
  const counts = [];
  for (let ply = 1; ply <= 8; ply++) {
    const next = new Map();
    for (const { position, ways } of level.values()) {
      for (const child of openColumns(position).map((column) => drop(position, column))) {
        next.set(child.cells, { position: child, ways: ways + (next.get(child.cells)?.ways ?? 0) });
      }
    }
    level = next;
    counts.push([level.size, [...level.values()].reduce((total, { ways }) => total + ways, 0)]);
  }
  expect(counts.map(([positions]) => positions)).toEqual([7, 49, 238, 1120, 4263, 16422, 54859, 184275]);
  expect(counts.map(([, sequences]) => sequences)).toEqual([7, 49, 343, 2401, 16807, 117649, 823536, 5673234]);
  expect([...level.values()].filter(({ position }) => position.winner)).toHaveLength(1892);
});

it.each([
  ['rising', '01122323363'],
  ['falling', '65544343303'],
  ['level', '01264102605406503'],
])('sees a %s line with its last disc and not before', (_, columns) => {
  expect(connect4.result(played(columns))).toBe('won');
  expect(connect4.result(played(columns.slice(0, -1)))).toBeUndefined();
});

it('sees no line that runs round the edge', () => {
  expect(connect4.result(played('010253536'))).toBeUndefined();
});

it('calls a move losing only when the opponent then wins at once and a safe move existed', () => {
  const threatened = played('061606');
  expect(judgeMove(connect4, threatened, 'A').verdict).toBe('losing');
  expect(judgeMove(connect4, threatened, 'G').verdict).toBe('legal');
  const hopeless = played('626304');
  expect(connect4.moves.map((move) => judgeMove(connect4, hopeless, move).verdict)).not.toContain('losing');
});

it('refuses a full column and one that is not there', () => {
  expect(['A', 'H'].map((move) => connect4.play(played('000000'), move).illegal)).toEqual(['full', 'no-column']);
});

it('has a greedy opponent that takes a win before it blocks one', () => {
  expect(connect4.opposition.greedy(played('06060'))).toEqual(['A']);
  expect(connect4.opposition.greedy(played('0606063'))).toEqual(['G']);
});
