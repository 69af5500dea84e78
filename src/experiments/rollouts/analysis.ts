/** Free play by harness, against the baseline and against a random player. */

import type { FormatName } from '../../../transcripts/format.ts';
import { mostlyUnreadable } from '../../core/measures.ts';
import { DEFAULT_HARNESS, outcomes } from '../../core/settings.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { differenceOf, differencesOf, type Estimates, estimateOf, estimatesOf, repliesIn } from '../measures.ts';
import { byGroup, groupsOf, pairOf, pairRows, type Row, type RowPair, valuesOf, where } from '../rows.ts';
import { type Episode, measures, type Progress, progressIn, randomFields, solvedByFamily } from './measures.ts';
import { RANDOM_PLAYOUTS } from './play.ts';
import { type Episodes, SETTINGS, sharedByModels } from './rows.ts';

export type Measures = Estimates<keyof typeof measures>;
type ByHarness = Record<string, Measures & { episodes: number; outcomes: Record<string, number> }>;

/** One game's own measure. The contrasts are paired by seed. */
export interface GameProgress extends Pick<Progress, 'game' | 'name' | 'note' | 'lowerIsBetter'> {
  randomPlayer?: Estimate;
  harnesses: Record<string, Estimates<'value' | 'againstBaseline' | 'againstRandom'>>;
}

export interface RolloutStratum {
  format: FormatName;
  notation: string;
  temperature: number;
  /** Over all its episodes. Where most replies are unreadable, the repeat rates say nothing of play. */
  replies: { attempts: number; unreadable: number; mostlyUnreadable: boolean };
  harnesses: ByHarness;
  /** `verbatim`, or else the first harness. */
  baseline: string;
  /** `harness` less `against`, on the episodes that both have: every pair once, and the baseline always `against`. */
  contrasts: ({ harness: string; against: string } & Measures)[];
  /** One that picks any legal move, from the same starts. */
  randomPlayer: Measures;
  /** Each harness less the random player. */
  againstRandom: Record<string, Measures>;
  progress: GameProgress[];
  byGame: Record<string, ByHarness>;
  byModel: Record<string, ByHarness>;
  /** Only for tool tasks: under each harness. */
  solvedByFamily?: ReturnType<typeof solvedByFamily>;
}

export interface RolloutSummary {
  episodes: number;
  strata: RolloutStratum[];
}

const MEASURES = Object.values(measures);

function byHarness(episodes: Episode[]): ByHarness {
  return byGroup(episodes, ['harness'], (rows) => ({
    episodes: rows.length,
    ...estimatesOf(rows, MEASURES),
    outcomes: Object.fromEntries(outcomes.map((outcome) => [outcome, where(rows, { outcome }).length])),
  }));
}

function pairsOf(rows: Row[], harness: string, against: string): RowPair[] {
  return pairRows(where(rows, { harness: against }), where(rows, { harness }), ['model', 'game', 'seed']);
}

function randomRow({ cluster, record }: Episode): Row {
  return { cluster, fields: randomFields(record), playouts: RANDOM_PLAYOUTS };
}

const withRandom = (episodes: Episode[]): RowPair[] => episodes.map((each) => pairOf(randomRow(each), each));

/** One row for each start, however many harnesses and models played it. */
function randomRows(episodes: Episode[]): Row[] {
  const judged = episodes.filter(({ record }) => record.play);
  return groupsOf(judged, ['game', 'seed']).map(({ rows }) => randomRow(rows[0]));
}

function progressOf(all: Episode[], measure: Progress, baseline: string): GameProgress {
  const { game, heading: name, note, lowerIsBetter } = measure;
  const episodes = where(all, { game });
  const harnesses = byGroup(episodes, ['harness'], (rows) => {
    const { harness } = rows[0].record;
    return {
      value: estimateOf(rows, measure),
      againstBaseline: harness === baseline ? undefined : differenceOf(pairsOf(episodes, harness, baseline), measure),
      againstRandom: differenceOf(withRandom(rows), measure),
    };
  });
  return { game, name, note, lowerIsBetter, randomPlayer: estimateOf(randomRows(episodes), measure), harnesses };
}

export function stratumOf(all: Episode[]): RolloutStratum {
  const { format, notation, temperature } = all[0].record;
  const shared = sharedByModels(all);
  const names = valuesOf(shared, 'harness').map(String);
  names.sort((a, b) => Number(b === DEFAULT_HARNESS) - Number(a === DEFAULT_HARNESS));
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
    againstRandom: byGroup(shared, ['harness'], (rows) => differencesOf(withRandom(rows), MEASURES)),
    progress: progressIn(shared.map(({ record }) => record)).map((measure) => progressOf(shared, measure, baseline)),
    byGame: byGroup(shared, ['game'], byHarness),
    byModel: byGroup(all, ['model'], byHarness),
    solvedByFamily: solvedByFamily(shared, 'harness'),
  };
}

export function analyseRollouts({ inOrder }: Episodes): RolloutSummary {
  return { episodes: inOrder.length, strata: groupsOf(inOrder, SETTINGS).map(({ rows }) => stratumOf(rows)) };
}

export function againstBaseline({ contrasts, baseline }: RolloutStratum): [harness: string, changes: Measures][] {
  return contrasts.filter(({ against }) => against === baseline).map((each) => [each.harness, each]);
}
