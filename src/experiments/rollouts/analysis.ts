/** Free play's measures. Rates are taken per episode and then averaged; intervals are over seeds. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, sum, unique } from '../../core/lists.ts';
import { mostlyUnreadable } from '../../core/measures.ts';
import { type Outcome, outcomes } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { COUNT, EFFECT, type Estimate, meanOver, RATE, RATE_DIFFERENCE, type Scale } from '../../stats/estimate.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { addTotals, type CallTotals } from '../calls.ts';
import { keyOf, modelLabels } from '../experiment.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { servedNamesInEpisode } from '../served.ts';
import { clusterNamer } from './copies.ts';
import { type RolloutRecord, rolloutRecordSchema } from './plan.ts';

type Row = RolloutRecord & { cluster: string };

/** An episode that the window cut short had no chance to use its turns, so its totals would look better than they are. */
const ifWhole = (row: Row, value: number): number => (row.outcome === 'context-limit' ? Number.NaN : value);

/** 0/0 is NaN, which leaves an episode with no failure out of the repeat rates. */
const measures = {
  exactRepeat: (row) => row.repeats / row.failures,
  samePositionRepeat: (row) => row.repeatsHere / row.failures,
  illegal: (row) => row.failures / row.attempts,
  unreadable: (row) => row.unreadable / row.attempts,
  wasted: (row) => ifWhole(row, row.failures),
  loop: (row) => ifWhole(row, Number(row.outcome === 'turn-limit' && row.repeats > 0)),
} satisfies Record<string, (row: Row) => number>;

export type Measures = Partial<Record<keyof typeof measures, Estimate>>;
export type HarnessResult = Measures & { episodes: number; outcomes: Record<Outcome, number> };

export interface RolloutStratum {
  format: string;
  notation: string;
  temperature: number;
  /** Over all its episodes. Where most replies are unreadable, the repeat rates say nothing of play. */
  replies: { attempts: number; unreadable: number; mostlyUnreadable: boolean };
  harnesses: Record<string, HarnessResult>;
  /** `harness` less `against`, on the episodes that both have: every pair once, and `verbatim` always the baseline. */
  contrasts: ({ harness: string; against: string } & Measures)[];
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

function estimates<T extends { cluster: string }>(
  rows: T[],
  of: (row: T, measure: (row: Row) => number) => number,
  scales: Record<'rate' | 'count', Scale>,
): Measures {
  return Object.fromEntries(
    Object.entries(measures).map(([name, measure]) => [
      name,
      meanOver(rows, (row) => of(row, measure), name === 'wasted' ? scales.count : scales.rate),
    ]),
  );
}

function grouped<T>(
  rows: Row[],
  field: 'harness' | 'game' | 'model',
  analyse: (members: Row[]) => T,
): Record<string, T> {
  return Object.fromEntries([...groupBy(rows, (row) => row[field])].map(([name, members]) => [name, analyse(members)]));
}

function byHarness(rows: Row[]): Record<string, HarnessResult> {
  return grouped(rows, 'harness', (members) => ({
    episodes: members.length,
    ...estimates(members, (row, measure) => measure(row), { rate: RATE, count: COUNT }),
    outcomes: Object.fromEntries(
      outcomes.map((name) => [name, members.filter(({ outcome }) => outcome === name).length]),
    ) as HarnessResult['outcomes'],
  }));
}

function contrasts(rows: Row[]): RolloutStratum['contrasts'] {
  const names = unique(rows.map(({ harness }) => harness)).sort(
    (a, b) => Number(b === 'verbatim') - Number(a === 'verbatim'),
  );
  const seeds = [...groupBy(rows, (row) => keyOf(row.model, row.game, row.seed)).values()];
  return names.flatMap((against, index) =>
    names.slice(index + 1).map((harness) => {
      const paired = seeds.flatMap((members) => {
        const [own, base] = [harness, against].map((name) => members.find((row) => row.harness === name));
        return own && base ? [{ cluster: own.cluster, own, base }] : [];
      });
      return {
        harness,
        against,
        ...estimates(paired, ({ own, base }, measure) => measure(own) - measure(base), {
          rate: RATE_DIFFERENCE,
          count: EFFECT,
        }),
      };
    }),
  );
}

/** The episodes of the games, seeds and harnesses that every model has played. Only these are pooled. */
function sharedByModels(rows: Row[]): Row[] {
  const models = unique(rows.map(({ model }) => model)).length;
  const episodeOf = ({ game, seed, harness }: Row): string => keyOf(game, seed, harness);
  const players = groupBy(rows, episodeOf);
  return rows.filter((row) => players.get(episodeOf(row))?.length === models);
}

/** A record of version 1 does not name the served model, which its episode's log does. */
function withServedName(record: RolloutRecord, runs: StoredRun[]): RolloutRecord {
  if (!record.calls || record.servedBy) return record;
  const log = runs.map(({ folder }) => join(episodesIn(folder), record.episode)).find(existsSync);
  return { ...record, servedBy: (log && servedNamesInEpisode(log).join(' and ')) || undefined };
}

function repliesIn(rows: Row[]): RolloutStratum['replies'] {
  const counts = { attempts: sum(rows.map((row) => row.attempts)), unreadable: sum(rows.map((row) => row.unreadable)) };
  return { ...counts, mostlyUnreadable: mostlyUnreadable(counts) };
}

function warningsOf(rows: Row[], pooled: number): string[] {
  const warnings: string[] = [];
  if (pooled < rows.length) {
    warnings.push(
      `The models did not play the same games, seeds and harnesses. They are pooled only on those that they share (${pooled} of ${plural(rows.length, 'episode')}), and each model's own rows have all of its episodes.`,
    );
  }
  for (const [model, own] of groupBy(rows, (row) => row.model)) {
    const { attempts, unreadable, mostlyUnreadable: most } = repliesIn(own);
    if (most)
      warnings.push(
        `Most replies of ${model} are unreadable (${unreadable} of ${attempts}), so its repeat rates say nothing of its play. If it explains its moves, try --replies free.`,
      );
  }
  const greedy = rows.filter(({ temperature }) => temperature === 0);
  const seeds = unique(greedy.map(({ format, game, seed }) => keyOf(format, game, seed))).length;
  const starts = unique(greedy.map(({ format, cluster }) => keyOf(format, cluster))).length;
  if (starts < seeds) {
    warnings.push(
      `On this level ${seeds} seeds give only ${plural(starts, 'different start')}, and greedy play from one start is one episode. Intervals count each start once. For more, use --temperature or a longer --opening.`,
    );
  }
  const outgrown = rows.filter(({ outcome }) => outcome === 'context-limit');
  if (outgrown.length > 0) {
    warnings.push(
      `${plural(outgrown.length, 'episode')} outgrew the model's context window, the first being ${outgrown[0].key}. The turns played count in the rates, and "wasted" and "loop" leave such episodes out.`,
    );
  }
  return warnings;
}

export function analyseRollouts(runs: StoredRun[]): RolloutSummary {
  // Episodes are recorded as they end, so the order of the tables' rows is taken from what was asked for.
  const asked = runs.flatMap(({ manifest }) =>
    manifest.history.flatMap(({ settings }) => [settings.games, settings.harnesses].flat()),
  );
  const order = (a: RolloutRecord, b: RolloutRecord, field: 'game' | 'harness'): number =>
    asked.indexOf(a[field]) - asked.indexOf(b[field]);
  const records = Array.from(recordsOf(runs, rolloutRecordSchema), (record) => withServedName(record, runs)).sort(
    (a, b) => order(a, b, 'game') || order(a, b, 'harness'),
  );
  const label = modelLabels(records);
  const clusterOf = clusterNamer(runs);
  const rows = records.map((record) => ({ ...record, model: label(record), cluster: clusterOf(record) }));
  const groups = [
    ...groupBy(rows, ({ format, notation, temperature }) => keyOf(format, notation, temperature)).values(),
  ];
  const shared = groups.map(sharedByModels);
  const strata = groups.map((members, index) => ({
    format: members[0].format,
    notation: members[0].notation,
    temperature: members[0].temperature,
    replies: repliesIn(shared[index]),
    harnesses: byHarness(shared[index]),
    contrasts: contrasts(shared[index]),
    byGame: grouped(shared[index], 'game', byHarness),
    byModel: grouped(members, 'model', byHarness),
  }));
  return {
    kind: 'rollouts',
    episodes: rows.length,
    calls: addTotals(rows.flatMap(({ calls }) => calls ?? [])),
    strata,
    warnings: warningsOf(rows, shared.flat().length),
  };
}
