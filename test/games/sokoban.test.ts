import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { judgeMove, positionAfter } from '../../games/rules.ts';
import { isDeadlocked } from '../../games/sokoban/deadlock.ts';
import { sokoban } from '../../games/sokoban/index.ts';
import { makeLevel, parseLevel } from '../../games/sokoban/level.ts';
import { movesToSolve } from '../../games/sokoban/solver.ts';
import { chosenSettings } from '../../src/arena/options.ts';
import { InputError } from '../../src/core/errors.ts';
import { chunks, range } from '../../src/core/lists.ts';
import { fileWith } from '../support/files.ts';
import { ROOM } from '../support/scripted.ts';

/** A forward search with no pruning, which shares nothing with the solver but the rules. */
function shortest(start) {
  const seen = new Map([[sokoban.key(start), [start, 0]]]);
  for (const [position, distance] of seen.values()) {
    if (sokoban.result(position)) return distance;
    for (const next of sokoban.legal(position).map((move) => positionAfter(sokoban, position, move))) {
      if (!seen.has(sokoban.key(next))) seen.set(sokoban.key(next), [next, distance + 1]);
    }
  }
  return Number.POSITIVE_INFINITY;
}

const level = (text, number) => makeLevel(parseLevel(text, number).position);

it('generates solvable 6×6 rooms with one box, and many different ones', () => {
  const rooms = Array.from({ length: 200 }, (_, seed) => sokoban.start(seed));
  for (const room of rooms) {
    expect(makeLevel(room)).toMatch(/^#{6}\n(#.{4}#\n){4}#{6}$/);
    expect(room.boxes).toHaveLength(1);
    expect(shortest(room)).toBeLessThan(Number.POSITIVE_INFINITY);
  }
  expect(new Set(rooms.map(makeLevel)).size).toBeGreaterThan(190);
});

it('finds deadlocks exactly, with one box and with two', () => {
  const two = parseLevel('#######\n#@    #\n# $$  #\n#  #. #\n# .   #\n#######').position;
  const starts = fc.oneof(fc.nat(500).map(sokoban.start), fc.constant(two));
  fc.assert(
    fc.property(
      starts,
      fc.array(fc.constantFrom(...sokoban.moves), { minLength: 8, maxLength: 16 }),
      (start, moves) => {
        let position = start;
        for (const move of moves) {
          if (sokoban.result(position)) break;
          const { verdict, position: next } = judgeMove(sokoban, position, move);
          const [before, then] = [shortest(position), shortest(next)];
          expect(movesToSolve(next)).toBe(then);
          expect(verdict === 'losing').toBe(Number.isFinite(before) && !Number.isFinite(then));
          position = next;
        }
      },
    ),
    { numRuns: 40 },
  );
});

it('marks the pushes that provably lose on a level too large to search, and says that others may be missed', () => {
  const rows = [
    '#'.repeat(12),
    '#          #',
    '#@$ $      #',
    '# $ $    ..#',
    '#        ..#',
    '#   $    . #',
    '#          #',
  ];
  const { position } = parseLevel([...rows, '#'.repeat(12)].join('\n'));
  const lastVerdict = (moves) => {
    const before = [...moves.slice(0, -1)].reduce((now, move) => positionAfter(sokoban, now, move), position);
    return judgeMove(sokoban, before, moves.at(-1)).verdict;
  };
  expect(sokoban.undecidable(position)).toMatch(/too large to search.*may be missed/);
  const [freePush, squareOfFour, againstBareWall] = ['R', 'RLDR', 'DRU'];
  expect([freePush, squareOfFour].map(lastVerdict)).toEqual(['legal', 'losing']);
  expect(lastVerdict(againstBareWall)).toBe('losing');
});

it('never calls a position deadlocked that can be solved', () => {
  const inside = range(16).map((at) => 7 + 6 * Math.floor(at / 4) + (at % 4));
  let found = 0;
  fc.assert(
    fc.property(fc.shuffledSubarray(inside, { minLength: 7, maxLength: 7 }), fc.boolean(), (squares, onGoal) => {
      const cells = range(36).map((square) => (inside.includes(square) ? '-' : '#'));
      for (const [index, symbol] of [...(onGoal ? '@*$.#--' : '@$$..#-')].entries()) cells[squares[index]] = symbol;
      const { position } = parseLevel(
        chunks(cells, 6)
          .map((row) => row.join(''))
          .join('\n'),
      );
      if (!isDeadlocked(position)) return;
      found++;
      expect(shortest(position)).toBe(Number.POSITIVE_INFINITY);
    }),
    { numRuns: 400 },
  );
  expect(found).toBeGreaterThan(100);
});

describe('level files', () => {
  const spaced = ROOM.replaceAll('-', ' ');

  it.each([
    ['spaces', spaced],
    ['CRLF and trailing spaces', spaced.replaceAll('\n', '  \r\n')],
    ['an indent', spaced.replace(/^/gm, '   ')],
    ['comments, a title and a solution', `; 1\n"Easy #1"\n# Level one\n\n${spaced}\nTitle: B\nAuthor: Bob\ndRRurD\n`],
    ['a ruled banner', `##########\n\n${spaced}`],
    [
      'a .sok header with boards in it',
      `::::::::\n:: ##### ::\n:: #p$.# ::\n\n${ROOM.replace('@', 'p').replace('$', 'b').replaceAll('-', '_')}`,
    ],
    ['a comment block', `Comment:\n###\n###\nComment-End:\n${spaced}`],
    ['run lengths', '6#|#@3-#|#-$2-#|#3-.#|#2(2(-))#|6#|'],
    ['a tab for an indent', spaced.replace(/^/gm, '\t')],
    ['a question mark for a goal', ROOM.replace('.', '?')],
    ['XML', `<SokobanLevels><Level Id="1">\n${spaced.replace(/.+/g, '  <L>$&</L>')}\n</Level></SokobanLevels>`],
    ["RAGEN's symbols", '######\n#P___#\n#_X__#\n#___O#\n#____#\n######'],
  ])('reads the same level with %s', (_, text) => {
    expect(level(text)).toBe(ROOM);
  });

  it('does not split a level at a row of floor', () => {
    expect(parseLevel('First\n\n-4#|\n6-|\n6#|\n#@-$.#|\n6#|\n\nSecond\n\n7#|#.-$-@#|7#').levels).toBe(2);
  });

  it('reads a file whose author is in Latin-1', () => {
    const level = fileWith(Buffer.from(`Author: Andr\xe9\n\n${ROOM}`, 'latin1'));
    expect(chosenSettings({ level }, []).level).toBe(ROOM);
  });

  it('takes P for a player on a goal in .sok', () => {
    expect(level('#####\n#Pb #\n#   #\n#####')).toBe('#####\n#+$-#\n#---#\n#####');
  });

  it('keeps ragged rows, and picks a level by number', () => {
    const text = `${spaced}\n\n; 2\n  ###\n### #\n#@$.#\n#####`;
    expect(parseLevel(text).levels).toBe(2);
    expect(level(text, 2)).toBe('--###\n###-#\n#@$.#\n#####');
  });

  it.each([
    ['hello', /no Sokoban level/],
    ['; a\n#####\n#@$.#\n#-%-#\n#####', /line 4: "%" is not a Sokoban symbol/],
    ['#####\n#@$.#\n#\t#\n#####', /line 3: a tab/],
    ['#####\n# $.#\n#####', /line 1: .*one player/],
    ['######\n#@$$.#\n######', /as many goals/],
    ['#####\n#@$.#\n## ##', /do not close/],
    ['#####\n#@$.\n#####', /do not close/],
    ['####\n#@*#\n####', /already solved/],
    ['999999999999#|#@$.#|5#', /over the limit/],
    ['5#|#(@$.#|5#', /never closed/],
  ])('refuses %j', (text, message) => {
    expect(() => parseLevel(text)).toThrow(message);
  });

  it('gives a level that can be played, or an input error, for any damage', () => {
    const edits = fc.array(fc.tuple(fc.nat(ROOM.length), fc.constantFrom(...'#@+$*.- \n|()39pPbBX', '')), {
      maxLength: 4,
    });
    fc.assert(
      fc.property(edits, (changes) => {
        const text = changes.reduce((whole, [at, symbol]) => whole.slice(0, at) + symbol + whole.slice(at + 1), ROOM);
        let position: unknown;
        try {
          ({ position } = parseLevel(text));
        } catch (error) {
          return error instanceof InputError;
        }
        return level(makeLevel(position)) === makeLevel(position) && movesToSolve(position) === shortest(position);
      }),
      { numRuns: 400 },
    );
  });
});
