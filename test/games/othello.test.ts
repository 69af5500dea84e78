import { expect, it } from 'vitest';
import { othello } from '../../games/othello/index.ts';
import { DIRECTIONS, flips, legalSquares, place, START } from '../../games/othello/rules.ts';

/** A forced pass is a ply of its own, as in the published counts. */
function perft(position, depth) {
  const squares = legalSquares(position);
  if (depth === 1 || squares.length === 0) return squares.length || 1;
  return squares.reduce((total, square) => {
    const next = place(position, square);
    const left = depth - (next.toMove === position.toMove ? 2 : 1);
    return total + (left === 0 ? 1 : perft(next, left));
  }, 0);
}

const boardOf = (discs) => Array.from({ length: 64 }, (_, square) => discs[square] ?? '.').join('');

it("gives Aart Bik's move counts to depth 9, where passes begin", () => {
  expect([1, 2, 3, 4, 5, 6, 7, 8, 9].map((depth) => perft(START, depth))).toEqual([
    4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288,
  ]);
});

it('opens with d3, c4, f5 or e6, and spells d3 as the notations say', () => {
  expect(othello.legal(START)).toEqual(['d3', 'c4', 'f5', 'e6']);
  expect(Object.values(othello.notations).map(({ spell }) => spell('d3'))).toEqual([
    'd3',
    'place a disc at column d, row 3',
    '2,3',
  ]);
});

it.each(DIRECTIONS)('flips along the direction %i, %i', (down, across) => {
  const [one, two, three] = [1, 2, 3].map((steps) => 27 + steps * (8 * down + across));
  expect(flips({ cells: boardOf({ [one]: 'O', [two]: 'O', [three]: 'X' }), toMove: 'X' }, 27)).toEqual([one, two]);
});

it('does not flip round the edge of the board', () => {
  expect(legalSquares({ cells: boardOf({ 15: 'O', 16: 'X', 23: 'O', 32: 'X' }), toMove: 'X' })).toEqual([]);
});

it('names each way to be illegal', () => {
  expect(['d4', 'a1', 'i3', 'a9', 'a0'].map((move) => othello.play(START, move).illegal)).toEqual([
    'occupied',
    'no-flip',
    'off-board',
    'off-board',
    'off-board',
  ]);
});

it('has a greedy opponent that flips the most', () => {
  expect(othello.opposition.greedy({ cells: boardOf({ 0: 'O', 1: 'X', 2: 'X', 8: 'X' }), toMove: 'O' })).toEqual([
    'd1',
  ]);
});
