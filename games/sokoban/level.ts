/** Levels as XSB, .sok and .slc files write them, and as RAGEN's grids. */
import { rowsOf } from '../../src/core/board.ts';
import { InputError, withPlace } from '../../src/core/errors.ts';
import { begin, drawWith, floorFrom, isSolved, type Position } from './rules.ts';

const SIDE_LIMIT = 100;

const XSB = '#-.$*@+';
export const RAGEN_SYMBOLS = '#_OX√PS';
const SYNONYMS: Record<string, string | undefined> = {
  ' ': '-',
  '\u00a0': '-',
  _: '-',
  '?': '.',
  b: '$',
  B: '*',
  p: '@',
  P: '+',
};

interface LevelLine {
  line: number;
  text: string;
}

/** A row begins with a wall or a box on a goal. Prose can too, as "# Level 1" does, but is mostly other symbols. */
function isRow(text: string): boolean {
  const begins = /^[-_\s\d(]*[#*B]/.test(text) && /[#*B][-_\s)|]*$/.test(text.slice(-2 * SIDE_LIMIT));
  const symbols = text.replace(/[^-_#@+$*.pPbB]/g, '').length;
  const words = /[a-z]{3}/i.test(text.replace(/[pPbBXOS]/g, '-'));
  return !words && (begins || (/^\s*#/.test(text) && symbols > 2));
}

/** Runs of rows, each a level. Titles, notes, comments and solutions lie between them. */
function findBoards(text: string): LevelLine[][] {
  const boards: LevelLine[][] = [[]];
  let inComment = false;
  text.split(/\r\n|\r|\n/).forEach((whole, index) => {
    const board = boards[boards.length - 1];
    const row = whole.split(';')[0].trimEnd();
    if (/^comment:\s*$/i.test(row) || /^comment[-_]end/i.test(row)) inComment = /^comment:/i.test(row);
    const emptyRow = board.length > 0 && /^[\s\d(|]*[-_][-_\s\d()|]*$/.test(row);
    if (!inComment && (isRow(row) || emptyRow)) board.push({ line: index + 1, text: row });
    else if (board.length > 0) boards.push([]);
  });
  // A lone line of hashes or stars is a rule drawn across the page, unless it is a whole level in run-length form.
  return boards.filter((rows) => rows.length > 1 || /[|@+]/.test(rows[0]?.text ?? ''));
}

/** An .slc file is XML, with an <L> for each row of each <Level>. Board symbols need no escape, so none is undone. */
function findXmlBoards(text: string): LevelLine[][] {
  const boards: LevelLine[][] = [];
  const uncommented = text.replace(/<!--.*?(-->|$)/gs, (comment) => comment.replace(/[^\r\n]/g, ''));
  uncommented.split(/\r\n|\r|\n/).forEach((line, index) => {
    for (const [tag, row = ''] of line.matchAll(/<Level[\s>]|<Level$|<L>([^<]*)<\/L>|<L\s*\/>/g)) {
      if (tag.startsWith('<Level')) boards.push([]);
      else boards.at(-1)?.push({ line: index + 1, text: row.trimEnd() });
    }
  });
  return boards.filter((rows) => rows.length > 0);
}

/** Tabs that indent every row alike move the level as a whole, so their width does not matter. */
function withoutIndent(board: LevelLine[]): LevelLine[] {
  const indents = board.map(({ text }) => /^[ \t]*\t/.exec(text)?.[0] ?? '');
  if (indents.some((indent) => indent !== indents[0])) return board;
  return board.map(({ line, text }) => ({ line, text: text.slice(indents[0].length) }));
}

function tooLarge(): InputError {
  return new InputError(`the level is over the limit of ${SIDE_LIMIT} by ${SIDE_LIMIT} squares.`);
}

/** Undoes run-length encoding: `3#` is `###`, and `2(#-)` is `#-#-`. */
function expand(text: string): string {
  const open = [{ times: 1, text: '' }];
  for (const [, count, symbol] of text.matchAll(/(\d*)(\D|$)/g)) {
    const times = count ? Number(count) : 1;
    if (count && (symbol === '' || symbol === ')')) throw new InputError(`the count ${count} has nothing to repeat.`);
    if (symbol === '(') {
      open.push({ times, text: '' });
      continue;
    }
    const piece = symbol === ')' ? open.pop() : { times, text: symbol };
    const into = open.at(-1);
    if (!piece || !into) throw new InputError('a closing bracket has no opening one.');
    if (into.text.length + piece.times * Math.max(piece.text.length, 1) > SIDE_LIMIT * (SIDE_LIMIT + 1))
      throw tooLarge();
    into.text += piece.text.repeat(piece.times);
  }
  if (open.length > 1) throw new InputError('an opening bracket is never closed.');
  return open[0].text;
}

/** The rows in XSB's own symbols. `P` is a player on a goal in .sok and a plain player in RAGEN, so that is settled first. */
function spellOut(board: LevelLine[]): string[] {
  if (board.length > SIDE_LIMIT) throw tooLarge();
  const ragen = board.every(({ text }) => /^[#_OX√PS]+$/.test(text)) && board.some(({ text }) => /[X√]/.test(text));
  const translate = (symbol: string): string => {
    const known = ragen ? XSB[RAGEN_SYMBOLS.indexOf(symbol)] : (SYNONYMS[symbol] ?? symbol);
    if (XSB.includes(known)) return known;
    if (symbol === '\t') throw new InputError('a tab has no fixed width in a level. Use spaces.');
    throw new InputError(`${JSON.stringify(symbol)} is not a Sokoban symbol (use # @ + $ * . and space).`);
  };
  return board.flatMap(({ line, text }) =>
    withPlace(`line ${line}`, () => {
      if (text.length > SIDE_LIMIT * (SIDE_LIMIT + 1)) throw tooLarge();
      const rows = expand(text).replace(/\|$/, '').split('|');
      return rows.map((row) => [...row].map(translate).join(''));
    }),
  );
}

function build(rows: string[]): Position {
  const margin = Math.min(...rows.map((row) => row.search(/[^-]/)).filter((start) => start >= 0));
  const width = Math.max(...rows.map((row) => row.replace(/-+$/, '').length)) - margin;
  if (width > SIDE_LIMIT || rows.length > SIDE_LIMIT) throw tooLarge();
  const squares = rows.flatMap((row) => [...row.slice(margin, margin + width).padEnd(width, '-')]);
  const find = (symbols: string): number[] =>
    squares.flatMap((symbol, square) => (symbols.includes(symbol) ? [square] : []));
  const players = find('@+');
  const boxes = find('$*');
  const goals = find('.*+');
  if (players.length !== 1) throw new InputError(`the level needs one player (@), and has ${players.length}.`);
  if (boxes.length === 0) throw new InputError('the level has no box ($).');
  if (boxes.length !== goals.length) {
    throw new InputError(
      `the level needs as many goals (.) as boxes ($), and has ${goals.length} and ${boxes.length}.`,
    );
  }
  const room = { width, walls: squares.map((symbol) => symbol === '#'), goals, start: { player: players[0], boxes } };
  const onEdge = (square: number): boolean => square < 0 || square >= squares.length || (square + 1) % width < 2;
  if ([...floorFrom(room, players[0])].some(onEdge)) throw new InputError('the walls (#) do not close the player in.');
  if (isSolved(begin(room))) throw new InputError('the level is already solved.');
  return begin(room);
}

/** The `number`th level of a file, from 1, and how many it holds. */
export function parseLevel(text: string, number = 1): { position: Position; levels: number } {
  const boards = text.includes('<SokobanLevels') ? findXmlBoards(text) : findBoards(text);
  if (boards.length === 0)
    throw new InputError(
      'no Sokoban level was found. A level is rows of # @ + $ * . and space, saved as UTF-8 or ASCII.',
    );
  const board = boards[number - 1];
  if (!board) throw new InputError(`there is no level ${number}: the file has ${boards.length}.`);
  const rows = spellOut(withoutIndent(board));
  return { position: withPlace(`line ${board[0].line}`, () => build(rows)), levels: boards.length };
}

export function makeLevel(position: Position): string {
  return rowsOf(drawWith(XSB, position), position.room.width).join('\n');
}
