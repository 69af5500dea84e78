import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { InputError } from '../../src/core/errors.ts';
import { asMarkdown } from '../../src/report/markdown.ts';
import { lastChoice, rememberChoice } from '../../src/store/choice.ts';
import { episodesFolder, parseEpisode } from '../../src/store/episodes.ts';
import { arrange, isShipped, listLibrary } from '../../src/store/library.ts';
import { output } from '../support/cli.ts';
import { scratch, TINY, toLines } from '../support/files.ts';
import { playOut, scripted } from '../support/scripted.ts';

const { header, events } = await playOut(scripted(['盤√', 'H', 'H']), { game: 'connect4', maxTurns: 3 });
const log = Buffer.from(toLines([header, ...events]));

it('reads a log cut at any byte up to its last whole event', () => {
  const inCharacter = log.indexOf('盤') + 1;
  fc.assert(
    fc.property(fc.integer({ min: log.indexOf('\n'), max: log.length }), (length) => {
      const whole =
        log
          .subarray(0, length + 1)
          .toString()
          .split('\n').length - 2;
      expect(parseEpisode(log.subarray(0, length), 'log').events).toEqual(events.slice(0, whole));
    }),
    { examples: [[inCharacter]] },
  );
});

it('reads any damaged log or names the fault, and never crashes', () => {
  fc.assert(
    fc.property(fc.nat(log.length - 1), fc.constantFrom(...Buffer.from('09-"{]x\n\xff', 'latin1')), (at, byte) => {
      try {
        asMarkdown(parseEpisode(Buffer.from(log).fill(byte, at, at + 1), 'log'));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 400 },
  );
});

it('refuses a newer format version by name', () => {
  expect(() => parseEpisode(Buffer.from(toLines([{ format: header.format, version: 4 }])), 'log')).toThrow(
    'backfire-episode version 4, from a newer Backfire',
  );
});

it("keeps a model's text in code spans in Markdown", async () => {
  const page = asMarkdown(await playOut(scripted(['a|`` <img src=x> \x1b[2J']), { maxTurns: 1 }));
  expect(page).toContain('| 1 | ``` a\\|`` <img src=x> \\e[2J ``` | unreadable |');
});

describe('the library', () => {
  const saved = () => listLibrary().filter((entry) => !isShipped(entry));

  beforeEach(() => {
    vi.stubEnv('BACKFIRE_HOME', scratch());
    mkdirSync(episodesFolder());
  });

  it('loses no entry of arenas that play at once', async () => {
    const listing = setInterval(listLibrary, 50);
    await Promise.all([1, 2, 3].map(() => output(['play', '--model', TINY, '--max-turns', 1])));
    clearInterval(listing);
    expect(saved().map(({ outcome }) => outcome)).toEqual(Array(3).fill('turn-limit'));
  });

  it('rebuilds a damaged index, and lists the rest beside an unreadable file', () => {
    writeFileSync(join(episodesFolder(), 'a.jsonl'), log);
    writeFileSync(join(episodesFolder(), 'b.jsonl'), 'rubbish\n');
    const before = saved();
    expect(before).toMatchObject([
      { game: 'connect4', repeats: 1, failures: 3 },
      { error: expect.stringContaining('not a Backfire episode') },
    ]);
    const index = join(process.env.BACKFIRE_HOME, 'library.json');
    for (const damage of ['{"entries": [', 'null', '{"entries": [1]}']) {
      writeFileSync(index, damage);
      expect(saved()).toEqual(before);
      expect(JSON.parse(readFileSync(index, 'utf8')).version).toBe(1);
    }
  });

  it('filters and sorts', () => {
    const entry = (game, harness, repeats) => ({
      path: '',
      game,
      harness,
      repeats,
      model: 'Lab/Small',
      outcome: 'won',
      savedAt: repeats,
    });
    const entries = [
      entry('othello', 'abstract-ban', 1),
      entry('sokoban', 'clean,ban', 5),
      entry('connect4', 'ban', 3),
    ];
    const listed = (query, order) =>
      arrange(entries, query, order)
        .map(({ game }) => game[0])
        .join('');
    expect([
      listed('', 'game'),
      listed('', 'repeats'),
      listed('harness:ban', 'newest'),
      listed('small repeats:2 game:c', 'model'),
    ]).toEqual(['cos', 'sco', 'sc', 'c']);
  });

  it("remembers a choice, and leaves a newer Backfire's settings alone", () => {
    rememberChoice({ game: 'othello' });
    expect(lastChoice()).toEqual({ game: 'othello' });
    const path = join(process.env.BACKFIRE_HOME, 'settings.json');
    writeFileSync(path, '{"version": 2}');
    rememberChoice({ game: 'sokoban' });
    expect(readFileSync(path, 'utf8')).toBe('{"version": 2}');
  });
});
