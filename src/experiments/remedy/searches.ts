/** The three kinds of search: on the games with scores, on the games by free play alone, and on a user's items. */

import type { Harness } from '../../../harnesses/harness.ts';
import { constrainsDecoder } from '../../../harnesses/harness.ts';
import { range } from '../../core/lists.ts';
import type { RemedyChoices } from './options.ts';
import {
  FRESH_SEEDS_AFTER,
  FULL,
  mostReplies,
  PLAY_SIZES,
  probeStages,
  QUICK,
  type Search,
  type Sizes,
  type Stage,
  stagesByPlay,
  stagesWithScores,
} from './stages.ts';

const namesOf = (harnesses: Harness[]): string[] => harnesses.map(({ name }) => name);

export function sizesOf({ quick, positions, episodes, maxTurns }: RemedyChoices): Sizes {
  const usual = quick ? QUICK : FULL;
  return {
    ...usual,
    freshPositions: positions ?? usual.freshPositions,
    freshSeeds: episodes ?? usual.freshSeeds,
    maxTurns: maxTurns ?? usual.maxTurns,
  };
}

/** The first seed of each list also draws the probe's pool. */
function seedsOf(stages: Stage[], games: number, seed: number): Search['seeds'] {
  function seedsFor(purpose: Stage['purpose'], first: number): number[] {
    const played = stages.filter((stage) => stage.purpose === purpose && stage.method === 'play');
    const starts = Math.max(...played.map(({ firstCase, cases }) => firstCase + cases));
    return range(Math.ceil(starts / games)).map((offset) => first + offset);
  }
  return { chosenOn: seedsFor('choose', seed), confirmedOn: seedsFor('confirm', seed + FRESH_SEEDS_AFTER) };
}

export function searchWithScores(remedies: Harness[], sizes: Sizes, games: number, seed: number): Search {
  const stages = stagesWithScores(sizes, games);
  return { candidates: namesOf(remedies), stages, maxTurns: sizes.maxTurns, seeds: seedsOf(stages, games, seed) };
}

/** The largest search that `calls` can pay for, or else the smallest. */
export function searchByPlay(
  remedies: Harness[],
  { quick, episodes, maxTurns }: RemedyChoices,
  games: number,
  seed: number,
  calls: number,
): Search {
  const wordings = namesOf(remedies.filter((remedy) => !constrainsDecoder(remedy)));
  const searches = PLAY_SIZES.slice(quick ? 2 : 0).map((sizes): Search => {
    const stages = stagesByPlay({ ...sizes, freshStarts: episodes ? episodes * games : sizes.freshStarts });
    return {
      candidates: wordings.slice(0, sizes.candidates),
      stages,
      maxTurns: maxTurns ?? sizes.maxTurns,
      seeds: seedsOf(stages, games, seed),
    };
  });
  return searches.find((search) => mostReplies(search) <= calls) ?? searches[searches.length - 1];
}

/** A quick search stops at so many items to choose on, and as many to confirm on. */
const QUICK_ITEMS = 20;
const MOST_TO_CHOOSE_ON = 60;

/** The lists hold the items' numbers. */
export function searchOfItems(remedies: Harness[], toChoose: number[], toConfirm: number[], quick = false): Search {
  const chosenOn = toChoose.slice(0, quick ? QUICK_ITEMS : MOST_TO_CHOOSE_ON);
  const confirmedOn = quick ? toConfirm.slice(0, QUICK_ITEMS) : toConfirm;
  const screened = Math.ceil(0.4 * chosenOn.length);
  return {
    candidates: namesOf(remedies),
    stages: probeStages(screened, chosenOn.length - screened, confirmedOn.length, QUICK.survivors),
    maxTurns: 0,
    seeds: { chosenOn, confirmedOn },
  };
}
