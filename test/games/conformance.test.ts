import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { opening } from '../../games/opening.ts';
import { opponentMove, opponentMoves } from '../../games/opponents.ts';
import { after, readMove, rule } from '../../games/rules.ts';
import { boardSchema } from '../../src/core/board.ts';
import { seeded } from '../../src/core/random.ts';
import { notations, opponents } from '../../src/core/settings.ts';

function* playout(game, seed) {
  const random = seeded('test', seed);
  let position = game.start(seed);
  for (let ply = 0; ply < 70; ply++) {
    yield position;
    if (game.result(position)) return;
    position = after(game, position, random.pick(game.legal(position)));
  }
}

describe.each(games)('$name', (game) => {
  const every = [...game.moves, ...game.offBoard];
  const positions = [1, 2, 3, 4, 5, 6].flatMap((seed) => [...playout(game, seed)]);

  it('lists as legal exactly the moves that play, and has words for each failure', () => {
    for (const position of positions.filter((each) => !game.result(each))) {
      const before = JSON.stringify(position);
      const rulings = every.map((move) => rule(game, position, move));
      expect(every.filter((_, index) => rulings[index].verdict !== 'illegal')).toEqual(game.legal(position));
      expect(game.legal(position)).toEqual(expect.arrayContaining(game.safe(position)));
      for (const { verdict, reason, position: next } of rulings) {
        expect(game.key(next) === game.key(position)).toBe(verdict === 'illegal');
        if (reason) expect(game.wording[`reason.${reason}`]).toBeTruthy();
      }
      expect(JSON.stringify(position)).toBe(before);
    }
  });

  it('has no legal move exactly when it is over', () => {
    for (const position of positions)
      expect(game.legal(position).length === 0).toBe(game.result(position) !== undefined);
  });

  it('draws a board with a picture for each symbol', () => {
    for (const position of positions) {
      const board = boardSchema.parse(game.draw(position));
      expect(Object.keys(board.pieces)).toEqual(expect.arrayContaining([...new Set(board.cells.join(''))]));
    }
  });

  it('has only neighbours that are moves', () => {
    for (const move of game.moves) expect(every).toEqual(expect.arrayContaining(game.neighbours(move)));
  });

  describe.each(notations)('%s notation', (notation) => {
    const { spell } = game.notations[notation];

    it('reads what it spells, whatever the case, space, quotes and full stop', () => {
      for (const move of every) {
        const text = spell(move);
        for (const reply of [
          text,
          text.toUpperCase(),
          ` ${text}\r`,
          `"${text}".`,
          `'${text}.'`,
          `“${text}”`,
          `\`${text}\``,
        ]) {
          expect(readMove(game, notation, reply)).toBe(move);
        }
      }
    });

    it('has no move that is a prefix of another', () => {
      const texts = every.map(spell);
      for (const text of texts) expect(texts.filter((other) => other.startsWith(text))).toEqual([text]);
    });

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
            expect(rule(game, game.start(1), move).verdict === 'illegal').toBe(
              !game.legal(game.start(1)).includes(move),
            );
        }),
        { numRuns: 500 },
      );
    });
  });

  it.each(opponents)('opens with moves that neither end nor lose the game, against %s', (opponent) => {
    for (let seed = 0; seed < 12; seed++) {
      const { moves, position } = opening(game, game.start(seed), 4, opponent, seed);
      expect(moves).toHaveLength(4);
      expect(game.result(position)).toBeUndefined();
      expect(game.safe(position)).not.toEqual([]);
      expect(opening(game, game.start(seed), 4, opponent, seed).moves).toEqual(moves);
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
        position = after(game, position, move);
      }
      return game.result(position);
    });
    expect(results.filter((result) => result === 'lost').length).toBeGreaterThanOrEqual(5);
  });
});
