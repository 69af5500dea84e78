/** One row for each episode. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { compareSequences, present } from '../../core/lists.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { readEpisode } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { addTotals } from '../calls.ts';
import type { Rows } from '../experiment.ts';
import { modelLabels } from '../keys.ts';
import { groupsOf, sharedBy } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { servedNamesInEpisode } from '../served.ts';
import { clusterNamer } from './copies.ts';
import { type Episode, fieldsOf, measures, progressIn } from './measures.ts';
import { type Play, playJudge } from './play.ts';
import { type RolloutRecord, rolloutRecordSchema } from './records.ts';
import { episodeWarnings } from './warnings.ts';

export interface Episodes extends Rows<Episode> {
  /** In the order in which their settings were asked for, where `all` has the baseline first. */
  inOrder: Episode[];
}

/** Episodes that differ in these are analysed apart. */
export const SETTINGS = ['format', 'notation', 'temperature'];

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
  const log =
    !record.play && !record.task && runs.map(({ folder }) => join(episodesIn(folder), record.episode)).find(existsSync);
  if (!log) return record;
  const servedBy = record.servedBy ?? ((record.calls && servedNamesInEpisode(log).join(' and ')) || undefined);
  return { ...record, play: playIn(log, judgePlay), servedBy };
}

function readEpisodes(runs: StoredRun[], catalog: Catalog): Episode[] {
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
  return records.map((record) => ({
    cluster: clusterOf(record),
    fields: fieldsOf({ ...record, model: label(record) }),
    record,
  }));
}

/** The episodes of the games, seeds and harnesses that every model has played. Only these are pooled. */
export function sharedByModels(episodes: Episode[]): Episode[] {
  const models = groupsOf(episodes, ['model']).map(({ rows }) => rows);
  return sharedBy(episodes, models, ['game', 'seed', 'harness']);
}

export function rolloutRows(runs: StoredRun[], catalog: Catalog): Episodes {
  const isBaseline = ({ record }: Episode): number => Number(record.harness === DEFAULT_HARNESS);
  const inOrder = readEpisodes(runs, catalog);
  const all = inOrder.toSorted((a, b) => isBaseline(b) - isBaseline(a));
  const poolable = groupsOf(all, SETTINGS).flatMap(({ rows }) => sharedByModels(rows));
  return {
    of: 'episodes',
    all,
    inOrder,
    poolable,
    measures: [...Object.values(measures), ...progressIn(all.map(({ record }) => record))],
    identity: ['game', 'seed'],
    setByOptions: ['model', ...SETTINGS, 'harness'],
    strata: [...SETTINGS, 'harness'],
    warnings: episodeWarnings(inOrder, poolable.length),
    calls: addTotals(present(all.map(({ record }) => record.calls))),
  };
}
