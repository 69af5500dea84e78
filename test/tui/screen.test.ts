import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { forkPlan } from '../../src/arena/fork.ts';
import { defaultProgramme } from '../../src/cli/arena.ts';
import { reduceLanes } from '../../src/core/lane.ts';
import { readEpisode } from '../../src/store/episodes.ts';
import { listLibrary } from '../../src/store/library.ts';
import { bindings, keyLabel } from '../../src/tui/keys.ts';
import { drawFrame } from '../../src/tui/screen.tsx';
import { handleKey } from '../../src/tui/state/actions.ts';
import { Arena } from '../../src/tui/state/arena.ts';
import { playOut, ROOM, scripted } from '../support/scripted.ts';

const PLAIN = { colours: 0, ascii: false };
const SMALL = { columns: 80, rows: 24 };

function showing(recording) {
  const arena = new Arena(
    defaultProgramme,
    () => Promise.reject(new Error('no model')),
    () => {},
  );
  const { player } = arena.open(recording, 'episode.jsonl');
  const press = (...keys) => keys.map((key) => handleKey(arena, key, () => {}));
  return { arena, player, press, text: (size = SMALL, look = PLAIN) => drawFrame(arena, size, look).join('\n') };
}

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
  const turnAfter = (key) => press(key) && /illegal (\d\/\d)/.exec(text())[1];
  expect([...'...,]]['].map(turnAfter)).toEqual(['0/0', '0/1', '0/2', '0/1', '1/3', '2/6', '1/3']);
  press('end');
  expect(text()).toMatch(/6 U +✗ a wall is in the way +REPEAT ×2/);
});

it('is the same after any seek as after playing there, in a log of 400 turns', async () => {
  const { player, press, text } = showing(
    await playOut(scripted([...'UDU']), { level: ROOM, opening: 0, maxTurns: 400 }, ['clean'], {}),
  );
  fc.assert(
    fc.property(fc.nat(player.events.length), (index) => {
      player.seek(index);
      expect(player.state).toEqual(player.events.slice(0, player.cursor).reduce(reduceLanes, player.reel.initial));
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
      const { arena, press } = showing({ header: { ...header, title: text, model: text }, events });
      for (const key of ['end', 'enter', 'c']) {
        press(key);
        const rows = drawFrame(arena, SMALL, PLAIN);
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
    const { arena, press, text } = showing(recording);
    for (const key of ['5', 'enter', 'end', '?']) {
      press(key);
      for (const size of [SMALL, { columns: 131, rows: 37 }])
        expectIntact(drawFrame(arena, size, { colours: 3, ascii: false }), size);
      expect(text(SMALL, { colours: 0, ascii: true })).toMatch(/^[ -~\n]+$/);
    }
  });
});

it('has every key of the table in the manual, and no key twice in a scope', () => {
  const manual = readFileSync('docs/arena.md', 'utf8');
  for (const binding of bindings) expect(manual).toContain(`| \`${keyLabel(binding)}\` | ${binding.help} |`);
  const watching = bindings
    .filter(({ scope }) => !['library', 'form', 'scroll'].includes(scope))
    .flatMap(({ keys }) => keys);
  expect(watching).toEqual([...new Set(watching)]);
});

it('forks and probes a recording with the revision that played it, not the one that is loaded', async () => {
  const [loaded, recorded] = ['a'.repeat(40), 'b'.repeat(40)];
  const at = (revision) => scripted(['U'], { info: { model: 'org/name', revision, device: 'cpu' } });
  const asked = [];
  const load = async (name) => {
    asked.push(name);
    return at(name.split('@')[1] ?? loaded);
  };
  const arena = new Arena(defaultProgramme, load, () => {});
  const recording = await playOut(at(recorded), { level: ROOM, opening: 0, maxTurns: 2 });
  await arena.models.get('org/name');
  await arena.playFork(forkPlan({ ...recording, episode: 'e', lane: 0, turn: 1 }), recording.header);
  expect([asked.at(-1), arena.show.header.revision]).toEqual([`org/name@${recorded}`, recorded]);
  const elsewhere = { ...recording.header, revision: 'of another folder' };
  await expect(arena.playFork(forkPlan({ ...recording, episode: 'e', lane: 0, turn: 1 }), elsewhere)).rejects.toThrow(
    'revision',
  );
  arena.models.close();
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
