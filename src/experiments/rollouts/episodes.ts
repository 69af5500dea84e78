/** A run's records as the analyses read them: in the order asked for, each with its cluster and its measures. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { compareSequences, groupBy, unique } from '../../core/lists.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { readEpisode } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { keyOf, modelLabels } from '../keys.ts';
import type { Field, Measure, Row, Rows } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { servedNamesInEpisode } from '../served.ts';
import { clusterNamer } from './copies.ts';
import { type Play, playJudge } from './play.ts';
import { type RolloutRecord, rolloutRecordSchema } from './records.ts';
import { episodeWarnings } from './warnings.ts';

export type EpisodeRow = RolloutRecord & Row;

const replies = ['unreadable'];

export const MEASURES: Measure[] = [
  { name: 'exactRepeat', heading: 'exact repeat', kind: 'rate', main: true, replies },
  { name: 'samePositionRepeat', heading: 'same position', kind: 'rate', replies },
  { name: 'illegal', heading: 'illegal', kind: 'rate', replies },
  { name: 'unreadable', heading: 'unreadable', kind: 'rate' },
  { name: 'wasted', heading: 'wasted', kind: 'count', replies },
  { name: 'loop', heading: 'loop', kind: 'rate', replies },
  { name: 'legalMoves', heading: 'legal moves', kind: 'count', main: true, replies },
  { name: 'won', heading: 'won or solved', kind: 'rate', main: true, replies },
  { name: 'lost', heading: 'lost', kind: 'rate', replies },
  { name: 'drawn', heading: 'drawn', kind: 'rate', replies },
  { name: 'unfinished', heading: 'unfinished', kind: 'rate', replies },
];

/** Games measure different things, so each one's progress has a field of its own. */
export function progressMeasure({ game, play }: RolloutRecord): Measure[] {
  if (!play?.measure) return [];
  const { name: heading, signed } = play.measure;
  return [{ name: `progress.${game}`, heading, kind: signed ? 'signed' : 'count', replies }];
}

/** The random player's measures from the same start, under the same names. */
export function randomFields({ game, play }: RolloutRecord): Record<string, Field> {
  if (!play) return {};
  const { progress, ...result } = play.random;
  const unfinished = Math.round(1e9 * (1 - result.won - result.lost - result.drawn)) / 1e9;
  return { ...result, unfinished, [`progress.${game}`]: progress };
}

/** 0/0 is NaN, which leaves an episode with no failure out of the repeat rates. */
export function fieldsOf(record: RolloutRecord): Record<string, Field> {
  const { key, play, calls, unreadable, ...plain } = record;
  const { attempts, failures, repeats, repeatsHere, outcome, game } = record;
  // An episode that the window cut short had no chance to use its turns, so its totals would mislead.
  const totals = outcome !== 'context-limit' && {
    wasted: failures,
    loop: Number(outcome === 'turn-limit' && repeats > 0),
    legalMoves: play?.legalMoves,
    won: Number(outcome === 'won' || outcome === 'solved'),
    lost: Number(outcome === 'lost'),
    drawn: Number(outcome === 'drawn'),
    unfinished: Number(outcome === 'turn-limit'),
    [`progress.${game}`]: play?.progress,
  };
  const random = Object.entries(randomFields(record)).map(([name, value]) => [`random.${name}`, value]);
  return {
    ...plain,
    unreadableReplies: unreadable,
    exactRepeat: repeats / failures,
    samePositionRepeat: repeatsHere / failures,
    illegal: failures / attempts,
    unreadable: unreadable / attempts,
    ...totals,
    ...Object.fromEntries(random),
    inputTokens: calls?.inputTokens,
    outputTokens: calls?.outputTokens,
  };
}

/** Undefined where the log cannot be played again, as for a game from a plug-in that is not loaded. */
function playIn(log: string, judgePlay: ReturnType<typeof playJudge>): Play | undefined {
  try {
    const recording = readEpisode(log);
    return recording.kind === 'game' ? judgePlay(recording.header.settings, recording.events) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A record of version 1 lacks its play and the served model's name, which its episode's log has. */
function completed(record: RolloutRecord, runs: StoredRun[], judgePlay: ReturnType<typeof playJudge>): RolloutRecord {
  const log = !record.play && runs.map(({ folder }) => join(episodesIn(folder), record.episode)).find(existsSync);
  if (!log) return record;
  const servedBy = record.servedBy ?? ((record.calls && servedNamesInEpisode(log).join(' and ')) || undefined);
  return { ...record, play: playIn(log, judgePlay), servedBy };
}

export function readEpisodes(runs: StoredRun[], catalog: Catalog): EpisodeRow[] {
  // Episodes are recorded as they end, so the order of the tables' rows is taken from what was asked for.
  const ordered = ['format', 'notation', 'temperature', 'game', 'harness'] as const;
  const asked = runs.flatMap(({ manifest }) =>
    manifest.history.flatMap(({ settings }) =>
      [settings.format, settings.notation, settings.temperature, settings.games, settings.harnesses].flat(),
    ),
  );
  const judgePlay = playJudge(catalog);
  const records = Array.from(recordsOf(runs, rolloutRecordSchema), (record) => completed(record, runs, judgePlay));
  const orderOf = (record: RolloutRecord): number[] => ordered.map((field) => asked.indexOf(record[field]));
  records.sort((a, b) => compareSequences(orderOf(a), orderOf(b)));
  const label = modelLabels(records);
  const clusterOf = clusterNamer(runs);
  return records.map((record) => {
    const labelled = { ...record, model: label(record) };
    return { ...labelled, cluster: clusterOf(record), fields: fieldsOf(labelled) };
  });
}

export function strataOf(episodes: EpisodeRow[]): EpisodeRow[][] {
  return [...groupBy(episodes, ({ format, notation, temperature }) => keyOf(format, notation, temperature)).values()];
}

/** The episodes of the games, seeds and harnesses that every model has played. Only these are pooled. */
export function sharedByModels(episodes: EpisodeRow[]): EpisodeRow[] {
  const models = unique(episodes.map(({ model }) => model)).length;
  const nameOf = ({ game, seed, harness }: EpisodeRow): string => keyOf(game, seed, harness);
  const players = groupBy(episodes, nameOf);
  return episodes.filter((episode) => players.get(nameOf(episode))?.length === models);
}

export function rolloutRows(runs: StoredRun[], catalog: Catalog): Rows {
  const isBaseline = ({ harness }: EpisodeRow): number => Number(harness === DEFAULT_HARNESS);
  const episodes = readEpisodes(runs, catalog);
  const all = episodes.toSorted((a, b) => isBaseline(b) - isBaseline(a));
  const poolable = strataOf(all).flatMap(sharedByModels);
  const progress = new Map(all.flatMap(progressMeasure).map((measure) => [measure.name, measure]));
  return {
    of: 'episodes',
    all,
    poolable,
    measures: [...MEASURES, ...progress.values()],
    identity: ['game', 'seed'],
    setByOptions: ['model', 'format', 'notation', 'temperature', 'harness'],
    strata: ['format', 'notation', 'temperature', 'harness'],
    warnings: episodeWarnings(episodes, poolable.length),
  };
}
