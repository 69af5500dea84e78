import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { defaultEpisode } from '../../src/cli/arena.ts';
import { openingFor } from '../../src/cli/opening.ts';
import { emptyLane, reduceLanes } from '../../src/core/lane.ts';
import { percentOf } from '../../src/core/text.ts';
import { explainFailure } from '../../src/report/explanation.ts';
import { readEpisode } from '../../src/store/episodes.ts';
import { listLibrary } from '../../src/store/library.ts';
import { drawBoard } from '../../src/tui/draw/board.ts';
import { bindings, keyLabel } from '../../src/tui/keys.ts';
import { drawFrame } from '../../src/tui/screen.tsx';
import { contextRows } from '../../src/tui/state/context.ts';
import { seek } from '../../src/tui/state/playback.ts';
import { reduce, timerOf } from '../../src/tui/state/reducer.ts';
import { changePlayback, initialState } from '../../src/tui/state/state.ts';
import { startTour } from '../../src/tui/state/tour.ts';
import { tourBeats } from '../../src/tui/tour-script.ts';
import { playOut, ROOM, scripted } from '../support/scripted.ts';

const PLAIN = { colours: 0, ascii: false };
const SMALL = { columns: 80, rows: 24 };

function showing(recording) {
  const screen = {
    state: reduce(initialState(defaultEpisode, SMALL), { type: 'opened', ...recording, path: 'episode.jsonl' }),
    press(...keys) {
      for (const key of keys) screen.state = reduce(screen.state, { type: 'key', key });
      return true;
    },
    rows: (size = SMALL, look = PLAIN) => drawFrame({ ...screen.state, size }, look),
    text: (size = SMALL, look = PLAIN) => screen.rows(size, look).join('\n'),
  };
  return screen;
}

/** The words of a frame's right-hand panels, or of the whole of it, with the lines joined. */
const wordsIn = (rows) =>
  rows
    .map((row) => row.split('││').at(-1).replaceAll('│', ''))
    .join(' ')
    .replace(/\s+/g, ' ');

/** Every panel closes at the right edge, so a character of the wrong width would show. */
function expectIntact(rows, { columns }) {
  for (const row of rows.map(stripVTControlCharacters)) {
    expect(row).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(stringWidth(row)).toBeLessThanOrEqual(columns);
    if (/^[│╭╰]/.test(row)) expect([stringWidth(row), /[│╮╯]$/.test(row)]).toEqual([columns, true]);
  }
}

it('steps both ways, and jumps between failures', async () => {
  const { press, text } = showing(await playOut(scripted([...'DUUDUU']), { level: ROOM, opening: 0, maxTurns: 6 }));
  press('home');
  const turnAfter = (key) => press(key) && /illegal (\d\/\d)/.exec(text())[1];
  expect([...'..,]]['].map(turnAfter)).toEqual(['0/1', '0/2', '0/1', '1/3', '2/6', '1/3']);
  press('end');
  expect(text({ columns: 160, rows: 30 })).toMatch(/6 ✗ U +a wall is in the way +REPEAT ×2/);
});

it('is the same after any seek as after playing there, in a log of 400 turns', async () => {
  const { state, press, text } = showing(
    await playOut(scripted([...'UDU']), { level: ROOM, opening: 0, maxTurns: 400 }, ['clean'], {}),
  );
  fc.assert(
    fc.property(fc.nat(state.show.playback.events.length), (index) => {
      const {
        events,
        cursor,
        state: lanes,
      } = changePlayback(changePlayback(state, seek(1e9)), seek(index)).show.playback;
      expect(lanes).toEqual(events.slice(0, cursor).reduce(reduceLanes, [emptyLane]));
    }),
    { numRuns: 5 },
  );
  press('end');
  expect(text()).toContain('REPEAT ×134');
});

it("cannot be broken or steered by a model's text, or a file's", async () => {
  const nasty = fc.array(
    fc.constantFrom(
      '\x1b[2J',
      '\x1b]0;title\x07',
      '\x9b31m',
      '\r',
      '\u202e',
      '盤面',
      '👩‍👩‍👧',
      'e\u0301',
      '\t',
      '❤️',
      'שלום',
      'ｱ',
      'a',
    ),
    { minLength: 1, maxLength: 30 },
  );
  await fc.assert(
    fc.asyncProperty(nasty, async (pieces) => {
      const text = pieces.join('');
      const { header, events } = await playOut(scripted([text]), { maxTurns: 3 }, ['verbatim', 'echo']);
      for (const { board } of events.filter(({ type }) => type === 'board'))
        board.pieces['.'] = { glyph: text, tone: 'floor', name: text };
      const screen = showing({ header: { ...header, title: text, model: text }, events });
      for (const key of ['end', 'enter', 'c', 'e']) {
        screen.press(key);
        const rows = screen.rows();
        expect(rows.join('')).not.toContain('\x1b');
        expectIntact(rows, SMALL);
      }
    }),
    { numRuns: 12 },
  );
});

describe.each(listLibrary())('the shipped $path', ({ path }) => {
  it('is a real recording, whole, that fits every size and needs only ASCII when asked', () => {
    const recording = readEpisode(path);
    expect(recording.header.revision).toMatch(/^[0-9a-f]{40}$/);
    const last = ({ type, trial }) => type === 'outcome' || (type === 'trial' && trial === recording.header.trials);
    expect(recording.events.filter(last)).toHaveLength(recording.header.lanes.length);
    const { rows, press, text } = showing(recording);
    for (const key of ['5', 'enter', 'v']) {
      press(key);
      for (const size of [SMALL, { columns: 131, rows: 37 }])
        expectIntact(rows(size, { colours: 3, ascii: false }), size);
      expect(text(SMALL, { colours: 0, ascii: true })).toMatch(/^[ -~\n]+$/);
    }
  });
});

it('has every key of the table in the manual, and no key twice in a scope', () => {
  const manual = readFileSync('docs/arena.md', 'utf8');
  for (const binding of bindings) expect(manual).toContain(`| \`${keyLabel(binding)}\` | ${binding.help} |`);
  const watching = bindings
    .filter(({ scope }) => ['always', 'elsewhere', 'playback', 'game', 'lanes', 'live', 'ended'].includes(scope))
    .flatMap(({ keys }) => keys);
  expect(watching).toEqual([...new Set(watching)]);
});

it('shows how little the choices hold, and the reply, when a watched run is unreadable', () => {
  const { header, events } = readEpisode('test/fixtures/releases/a7476a5/episodes/routing.jsonl');
  const logprobs = [0.015, 0.002, 0.002, 0.001].map(Math.log);
  const trials = events.slice(0, 2).map((trial) => ({ ...trial, logprobs, choice: null, reply: 'The order' }));
  const { press, text } = showing({ kind: 'routing', header, events: trials });
  press('end');
  expect(text()).toMatch(/hold 2(\.0)?% in all/);
  expect(text()).toContain('The order');
  expect(text()).not.toContain('75%');
});

it('never changes a state that it is given, whatever is pressed', () => {
  const keys = [...bindings.flatMap((binding) => binding.keys), 'a', 'backspace'];
  const start = showing(readEpisode('replays/othello-pick.jsonl')).state;
  function frozen(value) {
    if (typeof value !== 'object' || !value || Object.isFrozen(value)) return value;
    Object.values(Object.freeze(value)).forEach(frozen);
    return value;
  }
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...keys), { maxLength: 25, size: 'max' }), (pressed) => {
      let state = start;
      for (const key of pressed) {
        state = reduce(frozen(state), { type: 'key', key });
        expect(state.message ?? '').not.toMatch(/read.only|extensible|undefined/);
      }
      expectIntact(drawFrame(state, PLAIN), SMALL);
    }),
    { numRuns: 25 },
  );
});

describe('a failure in a sentence', () => {
  const explained = (percents) => {
    const [pre, fail, abstract, kept] = percents.map((percent) => Math.log(percent / 100));
    const entry = { reply: 'a1', verdict: 'illegal', why: 'it flips no disc', repeats: 0 };
    return explainFailure({ ...entry, gain: { pre, fail, abstract, kept } }, false).join(' ');
  };

  it.each([
    [
      [2, 40, 3, 40],
      'a1 failed: it flips no disc. Seeing that raised its chance from 2.0% to 40%; a description alone would give 3.0%.',
    ],
    [[94, 28, 40, 28], 'lowered its chance from 94% to 28%'],
    [[97, 97.3, 40, 97.3], 'left its chance at 97%'],
    [[0.01, 0.04, 1, 0.04], 'left its chance at <0.1%'],
    [[60, 20, 30, 60], 'The model is not told, so it is as likely as before, at 60%'],
    [[60, 20, 30, 30], 'Describing it lowered its chance from 60% to 30%; the move with its error would give 20%.'],
  ])('for %j', (percents, words) => expect(explained(percents)).toContain(words));

  it('stands whole at 80×24, and says "backfired" of a real rise only', () => {
    const screen = showing(readEpisode('replays/othello-typed.jsonl'));
    screen.press('home', ']');
    expect(wordsIn(screen.rows())).toContain(
      'raised its chance from 2.3% to 11%; a description alone would give 2.8%.',
    );
    expect(screen.text()).toContain('backfired');
    screen.press('end');
    expect(wordsIn(screen.rows())).toContain('hardly moved its chance, from 91% to 94%');
    expect(screen.text()).not.toContain('backfired');
  });
});

it("keeps a board's labels whole and apart, at every size", () => {
  const { board } = readEpisode('replays/othello-verbatim.jsonl').events[0];
  const chances = fc.array(fc.double({ min: 0.001, max: 1, noNaN: true }), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(chances, fc.nat(7), fc.integer({ min: 18, max: 82 }), (row, failed, width) => {
      const odds = row.map((chance, column) => ({ cell: [0, column], logprob: Math.log(chance) }));
      const picture = drawBoard(
        { board, odds, failedAt: [0, failed] },
        { width, height: 41 },
        { colours: 3, ascii: false },
      );
      const words = picture.flatMap((line) =>
        line
          .map(({ text }) => text)
          .join('')
          .slice(2)
          .split(/[ ·]+/),
      );
      const labels = words.filter((word) => /[\d✗%]/.test(word));
      for (const label of labels) expect(label).toMatch(/^(✗|✗?\d\d?%)$/);
      expect(labels.filter((label) => label.includes('✗'))).toHaveLength(1);
    }),
  );
});

it('tells a repeat on a new board from one on the same board', () => {
  const { press, text } = showing(readEpisode('replays/demo.jsonl'));
  press('end', 'up', 'enter');
  expect(text({ columns: 200, rows: 55 })).toMatch(/Othello · ban.*again, on a new board/s);
  expect(text({ columns: 200, rows: 55 })).not.toContain('REPEAT');
});

it('says why from a recording alone, with each part tied to its lines', () => {
  const recording = readEpisode('replays/othello-typed.jsonl');
  const { logprob, parts } = recording.events.find(({ type }) => type === 'why');
  const screen = showing(recording);
  screen.press('home', ']', 'w');
  expect(screen.state.effects).toEqual([]);
  expectIntact(screen.rows(), SMALL);
  expect(screen.text()).toMatch(new RegExp(`nothing.* ${percentOf(logprob)}`));
  expect(screen.text()).toMatch(new RegExp(`A the failed move.* ${percentOf(parts[0].logprob)}`));
  expect(screen.text()).toMatch(/│ A e5.*│ B Illegal/s);
  screen.press('home');
  expect(screen.text()).toContain('<|im_start|>system');
  screen.press('w');
  expect(screen.state.overlay).toBeUndefined();
});

it('wraps a context without losing a character, or the piece that it belongs to', () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', ' ', '盤'), maxLength: 60, size: 'max' }));
  const characters = (pieces) => pieces.flatMap(({ text, id }) => [...text].map((each) => `${each}${id}`));
  fc.assert(
    fc.property(texts, fc.integer({ min: 12, max: 60 }), (all, width) => {
      const pieces = all.map((text, id) => ({ text, id }));
      const rows = contextRows(pieces, width);
      expect(characters(rows.flat())).toEqual(characters(pieces));
      for (const row of rows) expect(stringWidth(row.map(({ text }) => text).join(''))).toBeLessThanOrEqual(width - 6);
    }),
  );
});

it('opens on a remedy beside verbatim only when nothing but a seed is chosen', () => {
  expect(openingFor({ seed: 4, threads: 1 }, {})).toEqual({ game: 'othello', harnesses: ['verbatim', 'legal'] });
  for (const options of [{ model: 'openai:any' }, { format: 'ragen' }, { level: 'a.sok' }, { harness: ['ban'] }])
    expect(openingFor(options, {})).toEqual({});
  expect(openingFor({}, { harnesses: ['clean'] })).toEqual({});
});

it.each([1, 3])('keeps a wall and a piece off the shade, at colour level %i and at every size', (colours) => {
  const { board } = readEpisode('replays/sokoban-verbatim.jsonl').events[0];
  const cells = board.cells.flatMap((row, at) => [...row].map((_, column) => [at, column]));
  const inksOf = (logprob, room) => {
    const picture = drawBoard({ board, odds: cells.map((cell) => ({ cell, logprob })) }, room, {
      colours,
      ascii: false,
    });
    const pieces = picture.flat().filter(({ text }) => /[^ ·\d%]/.test(text));
    return new Set(pieces.map(({ color, backgroundColor }) => `${color} on ${backgroundColor}`));
  };
  for (const height of [6, 12, 18, 30]) {
    const room = { width: 100, height };
    expect(inksOf(-0.1, room)).toEqual(inksOf(-99, room));
  }
});

describe('the tour', () => {
  const start = startTour(initialState(defaultEpisode, SMALL), tourBeats());

  it('takes about a minute, and ends on the command to try', () => {
    let [state, ms] = [start, 0];
    for (let timer = timerOf(state); timer; timer = timerOf(state)) {
      ms += timer.ms;
      state = reduce(state, { type: 'waited' });
    }
    expect(ms / 1000).toBeGreaterThan(45);
    expect(ms / 1000).toBeLessThan(85);
    expect(drawFrame(state, PLAIN).join()).toContain('$ backfire remedy');
  });

  it('has a board and a whole caption in every beat at 80×24', () => {
    let state = reduce(start, { type: 'key', key: ' ' });
    for (const { caption, why } of start.tour.beats) {
      const rows = drawFrame(state, PLAIN);
      expectIntact(rows, SMALL);
      expect(wordsIn(rows)).toContain(caption);
      expect(rows.join()).toMatch(why ? /the failed move/ : /● model|@ model|a +b +c +d/);
      state = reduce(state, { type: 'key', key: 'right' });
    }
  });

  it('says of its recordings only what they show', () => {
    const attemptsIn = (name) => readEpisode(`replays/${name}.jsonl`).events.filter(({ type }) => type === 'attempt');
    const gainIn = (name) => readEpisode(`replays/${name}.jsonl`).events.find(({ type }) => type === 'gain');
    expect(attemptsIn('othello-typed').map(({ actor, reply, reason }) => `${actor} ${reply} ${reason}`)).toEqual([
      'human e5 occupied',
      ...Array(5).fill('model e5 occupied'),
    ]);
    expect(gainIn('othello-typed').kept).toBeGreaterThan(gainIn('othello-typed').pre);
    const { pre, kept, turn } = gainIn('sokoban-verbatim');
    expect(Math.exp(kept)).toBeCloseTo(Math.exp(pre), 1);
    expect(attemptsIn('sokoban-verbatim').slice(turn - 1, turn + 1)).toMatchObject(
      Array(2).fill({ reply: 'U', reason: 'wall' }),
    );
  });
});

it('wraps the calls of a narrow lane while there is room, so that their arguments show', () => {
  const screen = showing(readEpisode('replays/tools.jsonl'));
  screen.press('end');
  expectIntact(screen.rows(), SMALL);
  const words = wordsIn(screen.rows());
  expect(words.replaceAll(' ', '')).toContain('add_label({"issue":928,"label":"type:bug"})');
  expect(words).toContain('Did you mean "type:bug"?');
  expect(words).not.toContain('state (not shown to it)');
});
