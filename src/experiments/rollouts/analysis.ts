/** Free play's measures. Rates are taken per episode and then averaged; intervals resample seeds. */
import { groupBy, unique } from '../../core/lists.ts';
import { type Outcome, outcomes } from '../../core/settings.ts';
import { type Estimate, meanOver } from '../../stats/bootstrap.ts';
import { addTotals, type CallTotals } from '../calls.ts';
import { keyOf, modelLabels } from '../experiment.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { type RolloutRecord, rolloutRecordSchema } from './plan.ts';

type Row = RolloutRecord & { cluster: string };

/** 0/0 is NaN, which leaves an episode with no failure out of the repeat rates. */
const measures = {
  exactRepeat: (row) => row.repeats / row.failures,
  samePositionRepeat: (row) => row.repeatsHere / row.failures,
  illegal: (row) => row.failures / row.attempts,
  unreadable: (row) => row.unreadable / row.attempts,
  wasted: (row) => row.failures,
  loop: (row) => Number(row.outcome === 'turn-limit' && row.repeats > 0),
} satisfies Record<string, (row: Row) => number>;

export type Measures = Partial<Record<keyof typeof measures, Estimate>>;
export type HarnessResult = Measures & { episodes: number; outcomes: Record<Outcome, number> };

export interface RolloutStratum {
  format: string;
  notation: string;
  temperature: number;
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
}

function estimates<T extends { cluster: string }>(
  rows: T[],
  of: (row: T, measure: (row: Row) => number) => number,
): Measures {
  return Object.fromEntries(
    Object.entries(measures).map(([name, measure]) => [name, meanOver(rows, (row) => of(row, measure))]),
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
    ...estimates(members, (row, measure) => measure(row)),
    outcomes: Object.fromEntries(
      outcomes.map((name) => [name, members.filter(({ outcome }) => outcome === name).length]),
    ) as HarnessResult['outcomes'],
  }));
}

function contrasts(rows: Row[]): RolloutStratum['contrasts'] {
  const names = unique(rows.map(({ harness }) => harness)).sort(
    (a, b) => Number(b === 'verbatim') - Number(a === 'verbatim'),
  );
  const seeds = [...groupBy(rows, (row) => keyOf(row.model, row.cluster)).values()];
  return names.flatMap((against, index) =>
    names.slice(index + 1).map((harness) => {
      const paired = seeds.flatMap((members) => {
        const [own, base] = [harness, against].map((name) => members.find((row) => row.harness === name));
        return own && base ? [{ cluster: own.cluster, own, base }] : [];
      });
      return { harness, against, ...estimates(paired, ({ own, base }, measure) => measure(own) - measure(base)) };
    }),
  );
}

export function analyseRollouts(runs: StoredRun[]): RolloutSummary {
  // Episodes are recorded as they end, so the order of the tables' rows is taken from what was asked for.
  const asked = runs.flatMap(({ manifest }) =>
    manifest.history.flatMap(({ settings }) => [settings.games, settings.harnesses].flat()),
  );
  const order = (a: RolloutRecord, b: RolloutRecord, field: 'game' | 'harness'): number =>
    asked.indexOf(a[field]) - asked.indexOf(b[field]);
  const records = [...recordsOf(runs, rolloutRecordSchema)].sort(
    (a, b) => order(a, b, 'game') || order(a, b, 'harness'),
  );
  const label = modelLabels(records);
  const rows = records.map((record) => ({ ...record, model: label(record), cluster: keyOf(record.game, record.seed) }));
  const strata = [
    ...groupBy(rows, ({ format, notation, temperature }) => keyOf(format, notation, temperature)).values(),
  ].map((members) => ({
    format: members[0].format,
    notation: members[0].notation,
    temperature: members[0].temperature,
    harnesses: byHarness(members),
    contrasts: contrasts(members),
    byGame: grouped(members, 'game', byHarness),
    byModel: grouped(members, 'model', byHarness),
  }));
  return {
    kind: 'rollouts',
    episodes: rows.length,
    calls: addTotals(rows.flatMap(({ calls }) => calls ?? [])),
    strata,
  };
}
