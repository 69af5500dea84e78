/** Free play's measures. Rates are taken per episode and then averaged; intervals are over seeds. */

import type { FormatName } from '../../../transcripts/format.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { mostlyUnreadable } from '../../core/measures.ts';
import { DEFAULT_HARNESS, type Outcome, outcomes } from '../../core/settings.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { addTotals, type CallTotals } from '../calls.ts';
import { keyOf } from '../keys.ts';
import { differencesOf, estimatesOf, type Row, type RowPair, repliesIn } from '../rows.ts';
import type { StoredRun } from '../runs.ts';
import {
  type EpisodeRow,
  MEASURES,
  progressMeasure,
  randomFields,
  readEpisodes,
  sharedByModels,
  strataOf,
} from './episodes.ts';
import { RANDOM_PLAYOUTS } from './play.ts';
import { episodeWarnings } from './warnings.ts';

type Repeats = 'exactRepeat' | 'samePositionRepeat' | 'illegal' | 'unreadable' | 'wasted' | 'loop';
export type Measures = Partial<Record<Repeats | 'legalMoves' | 'won' | 'lost' | 'drawn' | 'unfinished', Estimate>>;
export type HarnessResult = Measures & { episodes: number; outcomes: Record<Outcome, number> };

/** One game's own measure. The contrasts are paired by seed. */
export interface GameProgress {
  game: string;
  name: string;
  note?: string;
  lowerIsBetter: boolean;
  randomPlayer?: Estimate;
  harnesses: Record<string, Partial<Record<'value' | 'againstBaseline' | 'againstRandom', Estimate>>>;
}

export interface RolloutStratum {
  format: FormatName;
  notation: string;
  temperature: number;
  /** Over all its episodes. Where most replies are unreadable, the repeat rates say nothing of play. */
  replies: { attempts: number; unreadable: number; mostlyUnreadable: boolean };
  harnesses: Record<string, HarnessResult>;
  /** `verbatim`, or else the first harness. */
  baseline: string;
  /** `harness` less `against`, on the episodes that both have: every pair once, and the baseline always `against`. */
  contrasts: ({ harness: string; against: string } & Measures)[];
  /** One that picks any legal move, from the same starts. */
  randomPlayer: Measures;
  /** Each harness less the random player. */
  againstRandom: Record<string, Measures>;
  progress: GameProgress[];
  byGame: Record<string, Record<string, HarnessResult>>;
  byModel: Record<string, Record<string, HarnessResult>>;
}

export interface RolloutSummary {
  kind: 'rollouts';
  episodes: number;
  calls?: CallTotals;
  strata: RolloutStratum[];
  warnings: string[];
}

function grouped<T>(
  rows: EpisodeRow[],
  field: 'harness' | 'game' | 'model',
  analyse: (members: EpisodeRow[]) => T,
): Record<string, T> {
  return Object.fromEntries([...groupBy(rows, (row) => row[field])].map(([name, members]) => [name, analyse(members)]));
}

function byHarness(rows: EpisodeRow[]): Record<string, HarnessResult> {
  return grouped(rows, 'harness', (members) => ({
    episodes: members.length,
    ...estimatesOf(members, MEASURES),
    outcomes: Object.fromEntries(
      outcomes.map((name) => [name, members.filter(({ outcome }) => outcome === name).length]),
    ) as HarnessResult['outcomes'],
  }));
}

function pairsOf(rows: EpisodeRow[], harness: string, against: string): RowPair[] {
  return [...groupBy(rows, (row) => keyOf(row.model, row.game, row.seed)).values()].flatMap((members) => {
    const [b, a] = [harness, against].map((name) => members.find((row) => row.harness === name));
    return a && b ? [{ cluster: b.cluster, a, b }] : [];
  });
}

const randomRow = (episode: EpisodeRow): Row => ({
  cluster: episode.cluster,
  fields: randomFields(episode),
  playouts: RANDOM_PLAYOUTS,
});
const againstRandom = (episode: EpisodeRow): RowPair => ({
  cluster: episode.cluster,
  a: randomRow(episode),
  b: episode,
});

/** One row for each start, however many harnesses and models played it. */
function randomRows(rows: EpisodeRow[]): Row[] {
  const judged = rows.filter(({ play }) => play);
  return [...groupBy(judged, ({ game, seed }) => keyOf(game, seed)).values()].map(([first]) => randomRow(first));
}

function progressOf(rows: EpisodeRow[], baseline: string): GameProgress[] {
  return [...groupBy(rows, ({ game }) => game)].flatMap(([game, own]) => {
    const measures = own.flatMap(progressMeasure).slice(0, 1);
    if (measures.length === 0) return [];
    const [{ name, heading }] = measures;
    const harnesses = grouped(own, 'harness', (members) => {
      const [{ harness }] = members;
      return {
        value: estimatesOf(members, measures)[name],
        againstBaseline:
          harness === baseline ? undefined : differencesOf(pairsOf(own, harness, baseline), measures)[name],
        againstRandom: differencesOf(members.map(againstRandom), measures)[name],
      };
    });
    const { note, lowerIsBetter = false } = own.find(({ play }) => play?.measure)?.play?.measure ?? {};
    return [
      {
        game,
        name: heading,
        note,
        lowerIsBetter,
        randomPlayer: estimatesOf(randomRows(own), measures)[name],
        harnesses,
      },
    ];
  });
}

export function stratumOf(all: EpisodeRow[], shared: EpisodeRow[]): RolloutStratum {
  const [{ format, notation, temperature }] = all;
  const names = unique(shared.map(({ harness }) => harness)).sort(
    (a, b) => Number(b === DEFAULT_HARNESS) - Number(a === DEFAULT_HARNESS),
  );
  const baseline = names[0] ?? DEFAULT_HARNESS;
  return {
    format,
    notation,
    temperature,
    replies: { ...repliesIn(shared), mostlyUnreadable: mostlyUnreadable(repliesIn(shared)) },
    harnesses: byHarness(shared),
    baseline,
    contrasts: names.flatMap((against, index) =>
      names
        .slice(index + 1)
        .map((harness) => ({ harness, against, ...differencesOf(pairsOf(shared, harness, against), MEASURES) })),
    ),
    randomPlayer: estimatesOf(randomRows(shared), MEASURES),
    againstRandom: grouped(shared, 'harness', (members) => differencesOf(members.map(againstRandom), MEASURES)),
    progress: progressOf(shared, baseline),
    byGame: grouped(shared, 'game', byHarness),
    byModel: grouped(all, 'model', byHarness),
  };
}

export function analyseRollouts(runs: StoredRun[], catalog: Catalog): RolloutSummary {
  const episodes = readEpisodes(runs, catalog);
  const groups = strataOf(episodes);
  const shared = groups.map(sharedByModels);
  return {
    kind: 'rollouts',
    episodes: episodes.length,
    calls: addTotals(episodes.flatMap(({ calls }) => calls ?? [])),
    strata: groups.map((members, index) => stratumOf(members, shared[index])),
    warnings: episodeWarnings(episodes, shared.flat().length),
  };
}
