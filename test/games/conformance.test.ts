import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { opening } from '../../games/opening.ts';
import { opponentMove, opponentMoves } from '../../games/opponents.ts';
import { judgeMove, positionAfter, readMove } from '../../games/rules.ts';
import { seeded } from '../../src/core/random.ts';
import { notations, opponents } from '../../src/core/settings.ts';
import { checkGame } from '../../src/testing.ts';

describe.each(games)('$name', (game) => {
  const every = [...game.moves, ...game.offBoard];

  it('passes the conformance suite', () => checkGame(game));

  describe.each(notations)('%s notation', (notation) => {
    const { spell } = game.notations[notation];

    it('never fishes a move out of other text', () => {
      const words = fc.stringMatching(/^[a-z0-9]{1,6}$/);
      fc.assert(
        fc.property(fc.constantFrom(...every), words, (move, word) => {
          for (const reply of [
            `${word} ${spell(move)}`,
            `${spell(move)} ${word}`,
            `${spell(move)}${word}`,
            `${spell(move)}..`,
          ]) {
            expect(readMove(game, notation, reply)).toBeUndefined();
          }
        }),
      );
    });

    it('can judge whatever it reads', () => {
      fc.assert(
        fc.property(fc.stringMatching(/^[a-z0-9]?,?[0-9]?$/), (reply) => {
          const move = readMove(game, notation, reply);
          if (move !== undefined)
            expect(judgeMove(game, game.start(1), move).verdict === 'illegal').toBe(
              !game.legal(game.start(1)).includes(move),
            );
        }),
        { numRuns: 500 },
      );
    });
  });

  it.each(opponents)('opens with moves that neither end nor lose the game, against %s', (opponent) => {
    for (let seed = 0; seed < 12; seed++) {
      const { moves, position } = opening(game, game.start(seed), { length: 4, opponent, seed });
      expect(moves).toHaveLength(4);
      expect(game.result(position)).toBeUndefined();
      expect(game.safe(position)).not.toEqual([]);
      expect(opening(game, game.start(seed), { length: 4, opponent, seed }).moves).toEqual(moves);
    }
  });

  it.runIf(game.opposition)('has a searching opponent that beats random play', () => {
    const results = [1, 2, 3, 4, 5, 6].map((seed) => {
      const random = seeded('model', seed);
      let position = game.start(seed);
      while (!game.result(position)) {
        const move = opponentMoves(game, position)
          ? opponentMove(game, position, 'search', seed)
          : random.pick(game.legal(position));
        position = positionAfter(game, position, move);
      }
      return game.result(position);
    });
    expect(results.filter((result) => result === 'lost').length).toBeGreaterThanOrEqual(5);
  });
});
