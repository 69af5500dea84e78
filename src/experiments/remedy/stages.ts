/** The stages of a search, and their sizes. All of it is settled before any result is seen. */
import { z } from 'zod';
import { sum } from '../../core/lists.ts';

const stageSchema = z.object({
  name: z.string(),
  method: z.enum(['probe', 'play']),
  /** A stage that chooses gives no figure to the report, and one that confirms has no say in the choice. */
  purpose: z.enum(['choose', 'confirm']),
  /** Its cases are positions, items or starts. They are numbered within its method and its purpose. */
  firstCase: z.int(),
  cases: z.int(),
  /** How many wordings go on from it, and how many candidates for each decoder. Absent where all do. */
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

const FINALISTS = 3;

export interface Sizes {
  /** Each of the first five is a number for each game. */
  screenPositions: number;
  rescreenPositions: number;
  playSeeds: number;
  freshPositions: number;
  freshSeeds: number;
  /** The wordings that are screened a second time. */
  survivors: number;
  maxTurns: number;
}

export const FULL: Sizes = {
  screenPositions: 4,
  rescreenPositions: 6,
  playSeeds: 2,
  freshPositions: 14,
  freshSeeds: 5,
  survivors: 8,
  maxTurns: 12,
};

export const QUICK: Sizes = {
  screenPositions: 2,
  rescreenPositions: 2,
  playSeeds: 1,
  freshPositions: 6,
  freshSeeds: 3,
  survivors: 6,
  maxTurns: 6,
};

/** The probe's three stages, for so many cases each. */
export function probeStages(screen: number, rescreen: number, fresh: number, survivors: number): Stage[] {
  const choosing = { method: 'probe', purpose: 'choose' } as const;
  return [
    { name: 'screen', ...choosing, firstCase: 0, cases: screen, keeps: { wordings: survivors, forEachDecoder: 2 } },
    {
      name: 'rescreen',
      ...choosing,
      firstCase: screen,
      cases: rescreen,
      keeps: { wordings: FINALISTS, forEachDecoder: 1 },
    },
    { name: 'fresh-probe', method: 'probe', purpose: 'confirm', firstCase: 0, cases: fresh },
  ];
}

export function stagesWithScores(sizes: Sizes, games: number): Stage[] {
  const [screen, rescreen, freshProbe] = probeStages(
    games * sizes.screenPositions,
    games * sizes.rescreenPositions,
    games * sizes.freshPositions,
    sizes.survivors,
  );
  return [
    screen,
    rescreen,
    { name: 'play', method: 'play', purpose: 'choose', firstCase: 0, cases: games * sizes.playSeeds },
    freshProbe,
    { name: 'fresh-play', method: 'play', purpose: 'confirm', firstCase: 0, cases: games * sizes.freshSeeds },
  ];
}

/** A search by free play alone. Its starts are counted over all games, since each one costs calls. */
export interface PlaySizes {
  candidates: number;
  firstStarts: number;
  survivors: number;
  secondStarts: number;
  finalists: number;
  freshStarts: number;
  maxTurns: number;
}

/** From the largest to the smallest. `--max-calls` takes the first that it can pay for. */
export const PLAY_SIZES: PlaySizes[] = [
  { candidates: 100, firstStarts: 3, survivors: 6, secondStarts: 6, finalists: 3, freshStarts: 15, maxTurns: 10 },
  { candidates: 16, firstStarts: 3, survivors: 4, secondStarts: 3, finalists: 2, freshStarts: 12, maxTurns: 8 },
  { candidates: 10, firstStarts: 3, survivors: 2, secondStarts: 3, finalists: 1, freshStarts: 12, maxTurns: 6 },
  { candidates: 6, firstStarts: 3, survivors: 1, secondStarts: 0, finalists: 1, freshStarts: 9, maxTurns: 5 },
  { candidates: 3, firstStarts: 3, survivors: 1, secondStarts: 0, finalists: 1, freshStarts: 6, maxTurns: 4 },
];

export function stagesByPlay(sizes: PlaySizes): Stage[] {
  const choosing = { method: 'play', purpose: 'choose' } as const;
  const keeping = (wordings: number): Stage['keeps'] => ({ wordings, forEachDecoder: 0 });
  const { firstStarts, secondStarts } = sizes;
  const stages: Stage[] = [
    { name: 'first-play', ...choosing, firstCase: 0, cases: firstStarts, keeps: keeping(sizes.survivors) },
    { name: 'second-play', ...choosing, firstCase: firstStarts, cases: secondStarts, keeps: keeping(sizes.finalists) },
    { name: 'fresh-play', method: 'play', purpose: 'confirm', firstCase: 0, cases: sizes.freshStarts },
  ];
  return stages.filter(({ cases }) => cases > 0);
}

/** For each stage, the most candidates that it can have, with the plain trace. */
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
