/** Three kinds of search: on the games with scores, on the games by free play alone, and on a user's items. */

import { constrainsDecoder, type Harness } from '../../../harnesses/harness.ts';
import { range } from '../../core/lists.ts';
import { FULL, QUICK, type RemedyChoices } from './options.ts';
import {
  casesIn,
  choosing,
  confirming,
  FRESH_SEEDS_AFTER,
  inSequence,
  mostReplies,
  type Search,
  type Stage,
} from './stages.ts';

const FINALISTS = 3;

const namesOf = (harnesses: Harness[]): string[] => harnesses.map(({ name }) => name);

/** The first seed of each list also draws the probe's pool. */
function seedsOf(stages: Stage[], games: number, seed: number): Search['seeds'] {
  function seedsFor(purpose: Stage['purpose'], first: number): number[] {
    return range(Math.ceil(casesIn(stages, 'play', purpose) / games)).map((offset) => first + offset);
  }
  return { chosenOn: seedsFor('choose', seed), confirmedOn: seedsFor('confirm', seed + FRESH_SEEDS_AFTER) };
}

export function searchWithScores(remedies: Harness[], choices: RemedyChoices, games: number, seed: number): Search {
  const usual = choices.quick ? QUICK : FULL;
  const { positions = usual.freshPositions, episodes = usual.freshSeeds, maxTurns = usual.maxTurns } = choices;
  const stages = inSequence([
    choosing('screen', 'probe', games * usual.screenPositions, { wordings: usual.survivors, forEachDecoder: 2 }),
    choosing('rescreen', 'probe', games * usual.rescreenPositions, { wordings: FINALISTS, forEachDecoder: 1 }),
    choosing('play', 'play', games * usual.playSeeds),
    confirming('fresh-probe', 'probe', games * positions),
    confirming('fresh-play', 'play', games * episodes),
  ]);
  return { candidates: namesOf(remedies), stages, maxTurns, seeds: seedsOf(stages, games, seed) };
}

/** From the largest search by free play to the smallest. Starts are counted over all games, since each one costs calls. */
const PLAY_SIZES = [
  { candidates: 100, firstStarts: 3, survivors: 6, secondStarts: 6, finalists: 3, freshStarts: 15, maxTurns: 10 },
  { candidates: 16, firstStarts: 3, survivors: 4, secondStarts: 3, finalists: 2, freshStarts: 12, maxTurns: 8 },
  { candidates: 10, firstStarts: 3, survivors: 2, secondStarts: 3, finalists: 1, freshStarts: 12, maxTurns: 6 },
  { candidates: 6, firstStarts: 3, survivors: 1, secondStarts: 0, finalists: 1, freshStarts: 9, maxTurns: 5 },
  { candidates: 3, firstStarts: 3, survivors: 1, secondStarts: 0, finalists: 1, freshStarts: 6, maxTurns: 4 },
];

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
    const stages = inSequence([
      choosing('first-play', 'play', sizes.firstStarts, { wordings: sizes.survivors, forEachDecoder: 0 }),
      choosing('second-play', 'play', sizes.secondStarts, { wordings: sizes.finalists, forEachDecoder: 0 }),
      confirming('fresh-play', 'play', episodes ? episodes * games : sizes.freshStarts),
    ]);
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
export function searchOfItems(
  remedies: Harness[],
  toChoose: number[],
  toConfirm: number[],
  method: 'probe' | 'reply',
  quick = false,
): Search {
  const chosenOn = toChoose.slice(0, quick ? QUICK_ITEMS : MOST_TO_CHOOSE_ON);
  const confirmedOn = quick ? toConfirm.slice(0, QUICK_ITEMS) : toConfirm;
  const screened = Math.ceil(0.4 * chosenOn.length);
  const stages = inSequence([
    choosing('screen', method, screened, { wordings: QUICK.survivors, forEachDecoder: 2 }),
    choosing('rescreen', method, chosenOn.length - screened, { wordings: FINALISTS, forEachDecoder: 1 }),
    confirming(`fresh-${method}`, method, confirmedOn.length),
  ]);
  return { candidates: namesOf(remedies), stages, maxTurns: 0, seeds: { chosenOn, confirmedOn } };
}
