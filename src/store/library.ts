/**
 * The library: a summary of each episode file. The files are the truth and the index only saves reading them again, so
 * an arena never writes to it, and a damaged one is simply made anew.
 */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../core/errors.ts';
import { lanesAfter } from '../core/lane.ts';
import { sum, unique } from '../core/lists.ts';
import { tally } from '../core/measures.ts';
import { PACKAGE_FOLDER } from '../core/version.ts';
import { openDatabase } from './database.ts';
import { episodesFolder, type Recording, readEpisode } from './episodes.ts';

const entrySchema = z.object({
  path: z.string(),
  size: z.number(),
  savedAt: z.number(),
  game: z.string(),
  model: z.string(),
  harness: z.string(),
  /** Of a game. An entry that an older Backfire made lacks it, and is made again. */
  format: z.string().optional(),
  seed: z.number(),
  turns: z.number(),
  failures: z.number(),
  repeats: z.number(),
  outcome: z.string(),
  parent: z.string().optional(),
  /** Why the file cannot be read. */
  error: z.string().optional(),
});
export type LibraryEntry = z.infer<typeof entrySchema>;

const SHIPPED_FOLDER = join(PACKAGE_FOLDER, 'replays');

export const isShipped = ({ path }: LibraryEntry): boolean => path.startsWith(SHIPPED_FOLDER);

type EpisodeSummary = Omit<LibraryEntry, 'path' | 'size' | 'savedAt'>;

const BLANK = { game: '', model: '', harness: '', seed: 0, turns: 0, failures: 0, repeats: 0 };

function summarizeRouting({ header, events }: Extract<Recording, { kind: 'routing' }>): EpisodeSummary {
  const { model, lanes, seed, trials } = header;
  const turns = Math.floor(events.filter(({ type }) => type === 'trial').length / lanes.length);
  const harness = lanes.map(({ labels }) => labels).join(',');
  const outcome = turns < trials ? 'unfinished' : 'finished';
  return { ...BLANK, game: 'routing', model, harness, seed, turns, outcome };
}

function summarize(path: string): EpisodeSummary {
  try {
    const recording = readEpisode(path);
    if (recording.kind === 'routing') return summarizeRouting(recording);
    const { header, events } = recording;
    const lanes = lanesAfter(header, events);
    const tallies = lanes.map(tally);
    return {
      game: header.settings.game,
      model: unique(header.lanes.map(({ model }) => (model ?? header).model)).join(','),
      harness: unique(header.lanes.map(({ harness }) => harness)).join(','),
      format: header.settings.format,
      seed: header.settings.seed,
      turns: Math.max(...lanes.map(({ turn }) => turn)),
      failures: sum(tallies.map(({ failures }) => failures)),
      repeats: sum(tallies.map(({ repeats }) => repeats)),
      outcome: unique(lanes.map(({ outcome }) => outcome ?? 'unfinished')).join(','),
      parent: header.parent?.episode,
    };
  } catch (error) {
    return { ...BLANK, outcome: 'unreadable', error: messageOf(error) };
  }
}

function logsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => resolve(folder, name));
}

/** The episodes of a rollouts run, or of a study's; or else the folder itself. */
function episodeFolders(folder: string): string[] {
  const inner = ['', ...readdirSync(folder).sort()].map((name) => join(folder, name, 'episodes')).filter(existsSync);
  return inner.length > 0 ? inner : [folder];
}

/** The saved and the shipped episodes, or those of a folder. */
export function listLibrary(folder?: string): LibraryEntry[] {
  const paths = (folder ? episodeFolders(folder) : [episodesFolder(), SHIPPED_FOLDER]).flatMap(logsIn);
  const index = openDatabase('library', z.object({ entries: z.array(entrySchema) }), { entries: [] });
  const known = new Map(index.data.entries.map((entry) => [entry.path, entry]));
  let changed = false;
  const entries = paths.map((path): LibraryEntry => {
    const { size = 0, mtimeMs: savedAt = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
    const entry = known.get(path);
    const isWhole = entry && !entry.error && (entry.format !== undefined || entry.game === 'routing');
    if (isWhole && entry.size === size && entry.savedAt === savedAt) return entry;
    changed = true;
    const fresh = { path, size, savedAt, ...summarize(path) };
    known.set(path, fresh);
    return fresh;
  });
  if (changed) index.save({ entries: [...known.values()].filter(({ path }) => existsSync(path)) });
  return entries;
}

export const libraryOrders = ['newest', 'repeats', 'game', 'model', 'harness'] as const;
export type LibraryOrder = (typeof libraryOrders)[number];

/** Words match anywhere; `game:`, `model:` and `harness:` match one field, and `repeats:5` is at least five. */
function matchesQuery(entry: LibraryEntry, query: string): boolean {
  const { game, model, harness, outcome, repeats } = entry;
  const everything = [game, model, harness, outcome, isShipped(entry) ? 'shipped' : 'saved'].join(' ').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => {
      const [, field, value] = /^(game|model|harness|repeats):(.*)/.exec(word) ?? [];
      if (field === 'repeats') return repeats >= Number(value);
      if (field === 'harness' && value) return harness.split(',').some((name) => name === value);
      return field ? entry[field as 'game' | 'model'].toLowerCase().includes(value) : everything.includes(word);
    });
}

export function arrange(entries: LibraryEntry[], query: string, order: LibraryOrder): LibraryEntry[] {
  const newest = (a: LibraryEntry, b: LibraryEntry): number =>
    Number(isShipped(a)) - Number(isShipped(b)) || (isShipped(a) ? 0 : b.savedAt - a.savedAt);
  const first = (a: LibraryEntry, b: LibraryEntry): number =>
    order === 'newest' ? 0 : order === 'repeats' ? b.repeats - a.repeats : a[order].localeCompare(b[order]);
  return entries.filter((entry) => matchesQuery(entry, query)).sort((a, b) => first(a, b) || newest(a, b));
}
