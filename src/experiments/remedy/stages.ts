/** A search and its stages. All of it is settled before any result is seen. */
import { z } from 'zod';
import { sum } from '../../core/lists.ts';

const stageSchema = z.object({
  name: z.string(),
  /** With `reply`, the model writes its next call at an item. */
  method: z.enum(['probe', 'play', 'reply']),
  /** A stage that chooses gives no figure to the report, and one that confirms has no say in the choice. */
  purpose: z.enum(['choose', 'confirm']),
  /** Its cases are positions, items or starts. They are numbered within its method and its purpose. */
  firstCase: z.int(),
  cases: z.int(),
  /** How many wordings go on from it, and how many remedies for each decoder. Absent where all do. */
  keeps: z.object({ wordings: z.int(), forEachDecoder: z.int() }).optional(),
});
export type Stage = z.infer<typeof stageSchema>;

export const searchSchema = z.object({
  candidates: z.array(z.string()),
  stages: z.array(stageSchema),
  maxTurns: z.int(),
  /** For a user's items, the items' numbers in their file. */
  seeds: z.object({ chosenOn: z.array(z.int()), confirmedOn: z.array(z.int()) }),
  /** Only on tool tasks: the families that take no part in the choice. */
  heldOut: z.array(z.string()).optional(),
});
export type Search = z.infer<typeof searchSchema>;

/** The keys of `run.json` that hold a search: for a model that can be scored, and for one that cannot. */
export const SEARCH = 'search';
export const SEARCH_BY_PLAY = 'search by free play';

/** The seeds that confirm start this far from those that choose. */
export const FRESH_SEEDS_AFTER = 1000;

type UnplacedStage = Omit<Stage, 'firstCase'>;

export function choosing(name: string, method: Stage['method'], cases: number, keeps?: Stage['keeps']): UnplacedStage {
  return { name, method, purpose: 'choose', cases, keeps };
}

export function confirming(name: string, method: Stage['method'], cases: number): UnplacedStage {
  return { name, method, purpose: 'confirm', cases };
}

export function casesIn(stages: UnplacedStage[], method: Stage['method'], purpose: Stage['purpose']): number {
  return sum(stages.filter((each) => each.method === method && each.purpose === purpose).map(({ cases }) => cases));
}

/** A stage's cases follow those of the earlier ones with its method and purpose. One that has none is left out. */
export function inSequence(stages: UnplacedStage[]): Stage[] {
  const placed = stages.map(({ name, method, purpose, cases, keeps }, index) => {
    const firstCase = casesIn(stages.slice(0, index), method, purpose);
    return { name, method, purpose, firstCase, cases, keeps };
  });
  return placed.filter(({ cases }) => cases > 0);
}

/** For each stage, the most remedies that it can have, with the plain trace. */
export function mostEntrants({ candidates, stages }: Pick<Search, 'candidates' | 'stages'>): number[] {
  let left = candidates.length;
  return stages.map(({ keeps }) => {
    const entrants = left + 1;
    if (keeps) left = Math.min(left, keeps.wordings + 2 * keeps.forEachDecoder);
    return entrants;
  });
}

export function mostReplies(search: Search): number {
  const entrants = mostEntrants(search);
  const episodes = search.stages.map(({ method, cases }, index) => (method === 'play' ? cases * entrants[index] : 0));
  return search.maxTurns * sum(episodes);
}
