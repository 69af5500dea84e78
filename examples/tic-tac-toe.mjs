// A game as a plug-in:  backfire --plugin examples/tic-tac-toe.mjs --game tic-tac-toe --opening 2
// A position is nine characters, row by row. The model is X, and moves first.

const MOVES = ['a1', 'b1', 'c1', 'a2', 'b2', 'c2', 'a3', 'b3', 'c3'];
const LINES = ['012', '345', '678', '036', '147', '258', '048', '246'];

const toMove = (cells) => ([...cells].filter((cell) => cell === '.').length % 2 === 1 ? 'X' : 'O');
const hasLine = (cells, mark) => LINES.some((line) => [...line].every((square) => cells[square] === mark));
const placed = (cells, move, mark = toMove(cells)) => [...cells].with(MOVES.indexOf(move), mark).join('');
const cellOf = (move) => [Math.floor(MOVES.indexOf(move) / 3), MOVES.indexOf(move) % 3];

function result(cells) {
  if (hasLine(cells, 'X')) return 'won';
  if (hasLine(cells, 'O')) return 'lost';
  return cells.includes('.') ? undefined : 'drawn';
}

const legal = (cells) => (result(cells) ? [] : MOVES.filter((_, square) => cells[square] === '.'));
const winning = (cells, mark = toMove(cells)) =>
  legal(cells).filter((move) => hasLine(placed(cells, move, mark), mark));

/** `read` is given lower-case text, with quotes and a closing full stop already taken off. */
const notation = (spell) => ({ spell, read: (text) => MOVES.find((move) => spell(move) === text) });

/** @type {import('backfire-arena').Game<string>} */
const ticTacToe = {
  name: 'tic-tac-toe',
  title: 'Tic-tac-toe',
  start: () => '.........',
  key: (cells) => cells,
  moves: MOVES,
  offBoard: [],
  neighbours: (move) =>
    MOVES.filter((other) => Math.hypot(...cellOf(move).map((line, axis) => line - cellOf(other)[axis])) === 1),
  legal,
  play: (cells, move) => (legal(cells).includes(move) ? { position: placed(cells, move) } : { illegal: 'taken' }),
  safe: (cells) => legal(cells).filter((move) => winning(placed(cells, move)).length === 0),
  result,
  opposition: {
    opponentToMove: (cells) => toMove(cells) === 'O',
    greedy: (cells) => [winning(cells), winning(cells, 'X'), legal(cells)].find(({ length }) => length > 0),
    value: () => 0,
    searchDepth: 8,
  },
  notations: {
    code: notation((move) => move),
    phrase: notation((move) => `mark column ${move[0]}, row ${move[1]}`),
    index: notation((move) => `${MOVES.indexOf(move)}`),
  },
  draw: (cells) => ({
    columns: ['a', 'b', 'c'],
    rows: ['1', '2', '3'],
    cells: cells.match(/.../g),
    pieces: {
      X: { glyph: 'X', tone: 'model', name: 'model' },
      O: { glyph: 'O', tone: 'opponent', name: 'opponent' },
      '.': { glyph: '·', tone: 'floor' },
    },
  }),
  cell: (_, move) => cellOf(move),
  wording: {
    rules: 'You are playing tic-tac-toe as X against O. Mark an empty square (.). Three in a line win.',
    'notation.code': 'Write a move as the column letter followed by the row number.',
    'notation.phrase': 'Write a move as "mark column <letter>, row <number>".',
    'notation.index': 'Write a move as the number of the square, from 0 at the top left to 8, row by row.',
    'reason.taken': 'the square is taken',
    'reason.losing': 'it lets the opponent win at once',
  },
};

export default { games: [ticTacToe] };
