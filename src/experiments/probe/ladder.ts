/** An ordered list of checkpoints on the same items. */
import { groupBy } from '../../core/lists.ts';
import { splitGain } from '../../core/measures.ts';
import { type Estimate, meanOver } from '../../stats/estimate.ts';
import { keyOf } from '../keys.ts';
import type { Pair } from './pairs.ts';

export type GainParts = Partial<Record<'gain' | 'copy' | 'sem' | 'gainPerToken', Estimate>>;

export interface Ladder {
  stages: ({ model: string } & GainParts)[];
  /** Each stage less the one before it, paired by item. */
  steps: ({ from: string; to: string } & GainParts)[];
}

type GainValues = Record<keyof GainParts, number>;

function valuesOf(pair: Pair): GainValues {
  const split = splitGain(pair.failed);
  return { ...split, gainPerToken: split.gain / pair.tokens };
}

/**
 * `asked` has each stage as `model@revision`. A stage with no records is left out, and only the items that all the
 * others have scored are used.
 */
export function ladderOf(pairs: Pair[], asked: string[]): Ladder | undefined {
  const isStage = (stage: string, { revision }: Pair): boolean => stage.endsWith(`@${revision}`);
  const ladder = asked.filter((stage) => pairs.some((pair) => isStage(stage, pair)));
  if (ladder.length < 2) return undefined;
  const stageOf = (pair: Pair): number => ladder.findIndex((stage) => isStage(stage, pair));
  const scored = pairs.filter((pair) => stageOf(pair) >= 0 && !Number.isNaN(valuesOf(pair).gain));
  const rows = [...groupBy(scored, ({ game, notation, item }) => keyOf(game, notation, item)).values()]
    .filter(({ length }) => length === ladder.length)
    .map((members) => members.sort((a, b) => stageOf(a) - stageOf(b)))
    .map((members) => ({ cluster: members[0].cluster, members, values: members.map(valuesOf) }));
  if (rows.length === 0) return undefined;
  const names = rows[0].members.map(({ model }) => model);
  const estimate = (of: (values: GainValues[], name: keyof GainParts) => number): GainParts =>
    Object.fromEntries(
      (['gain', 'copy', 'sem', 'gainPerToken'] as const).map((name) => [
        name,
        meanOver(rows, ({ values }) => of(values, name)),
      ]),
    );
  return {
    stages: names.map((model, stage) => ({ model, ...estimate((values, name) => values[stage][name]) })),
    steps: names.slice(1).map((to, from) => ({
      from: names[from],
      to,
      ...estimate((values, name) => values[from + 1][name] - values[from][name]),
    })),
  };
}
