/** The options of `remedy`, and the remedies that they come to. */

import type { Harness } from '../../../harnesses/harness.ts';
import { findHarness } from '../../../harnesses/index.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import { formats } from '../../../transcripts/formats.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { chosenHarnesses, harnessOption, variantOption } from '../../arena/harness-options.ts';
import { GAME_NAMES, seedOption, wordingOption } from '../../arena/options.ts';
import { InputError } from '../../core/errors.ts';
import { unique } from '../../core/lists.ts';
import {
  choiceOption,
  fileOption,
  nameList,
  nonNegative,
  type OptionValues,
  option,
  switchOption,
  wholeNumber,
} from '../../core/options.ts';
import { notations } from '../../core/settings.ts';

/** The usual size of a search on the games. Positions and seeds are counted for each game. */
export const FULL = {
  screenPositions: 4,
  rescreenPositions: 6,
  playSeeds: 2,
  freshPositions: 14,
  freshSeeds: 5,
  /** The wordings that are screened a second time. */
  survivors: 8,
  maxTurns: 12,
};

export const QUICK: typeof FULL = {
  screenPositions: 2,
  rescreenPositions: 2,
  playSeeds: 1,
  freshPositions: 6,
  freshSeeds: 3,
  survivors: 6,
  maxTurns: 6,
};

/** A search rewords errors and lists legal moves, which a format with its own words does not allow. */
const FORMATS = formats.filter(({ fixedNotation }) => !fixedNotation).map(({ name }) => name);

export const remedyOptions = {
  quick: switchOption('a smaller search, which confirms only a large effect'),
  harness: harnessOption('also try these harnesses: names, or .yaml files'),
  variant: variantOption,
  candidates: harnessOption('try these in place of the usual remedies, or none (--dry-run lists them)'),
  items: fileOption("your own failed tool calls, as JSON Lines or a proxy's folder, in place of the games"),
  game: option('names', `${GAME_NAMES} (default: all)`, nameList),
  notation: choiceOption('name', 'how a move is spelled (default: code)', notations),
  format: choiceOption('name', 'how the transcript is laid out (default: chat)', FORMATS),
  positions: option(
    'n',
    `fresh positions for each game (default: ${FULL.freshPositions}; quick: ${QUICK.freshPositions})`,
    wholeNumber(1, 1000),
  ),
  episodes: option(
    'n',
    `fresh seeds of free play for each game (default: ${FULL.freshSeeds}; quick: ${QUICK.freshSeeds}), or tasks for each family`,
    wholeNumber(1, 1000),
  ),
  maxTurns: option(
    'n',
    `the model's attempts in an episode (default: ${FULL.maxTurns}; quick: ${QUICK.maxTurns})`,
    wholeNumber(2, 10_000),
  ),
  temperature: option('t', 'sample in free play and for a next call, seeded (default: 0, greedy)', nonNegative),
  seed: seedOption,
  wording: wordingOption,
};

export type RemedyChoices = OptionValues<typeof remedyOptions>;

/** The user's own come first, so that a search with few calls to spend still tries them. `noun` is what an action is called. */
export function chosenRemedies(
  { harness = [], variant = [], candidates }: RemedyChoices,
  usual: string[],
  noun: string,
  catalog: Catalog,
): Harness[] {
  const others = candidates?.filter((name) => name !== 'none') ?? usual;
  const { names, own } = chosenHarnesses({ harness: unique([...harness, ...others]), variant }, [], catalog);
  const taken = own.find(({ name }) => others.includes(name));
  if (taken)
    throw new InputError(`A built-in remedy is named "${taken.name}". Give yours another name, with --variant.`);
  const inOrder = unique([...variant.map(({ name }) => name), ...names]).filter((name) => name !== verbatim.name);
  if (inOrder.length === 0)
    throw new InputError(`There is nothing to compare with ${verbatim.name}. Add it with --harness.`);
  return inOrder.map((name) => findHarness(name, { own, listed: catalog.harnesses, noun }));
}
