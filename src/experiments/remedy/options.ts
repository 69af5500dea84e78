/** The options of `remedy`, and the candidates that they come to. */
import { formats } from '../../../transcripts/formats.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { GAME_NAMES, seedOption, wordingOption } from '../../arena/options.ts';
import { readVariants, variantOption } from '../../arena/wording-files.ts';
import { findByName, InputError } from '../../core/errors.ts';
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
import { notations, type Variant } from '../../core/settings.ts';
import { FULL, QUICK } from './stages.ts';

/** A search rewords errors and lists legal moves, which a format with its own words does not allow. */
const FORMATS = formats.filter(({ fixedNotation }) => !fixedNotation).map(({ name }) => name);

export const remedyOptions = {
  quick: switchOption('a smaller search, which confirms only a large effect'),
  variant: variantOption('add your own candidate NAME'),
  candidates: option('names', 'only these of the built-in candidates, or none (--dry-run lists them)', nameList),
  items: fileOption('your own failed tool calls, as JSON Lines, in place of the games'),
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
    `fresh seeds of free play for each game (default: ${FULL.freshSeeds}; quick: ${QUICK.freshSeeds})`,
    wholeNumber(1, 1000),
  ),
  maxTurns: option(
    'n',
    `the model's attempts in an episode (default: ${FULL.maxTurns}; quick: ${QUICK.maxTurns})`,
    wholeNumber(2, 10_000),
  ),
  temperature: option('t', 'sample in free play, seeded (default: 0, greedy)', nonNegative),
  seed: seedOption,
  wording: wordingOption,
};

export type RemedyChoices = OptionValues<typeof remedyOptions>;

/** The user's own come first, so that a search with few calls to spend still tries them. */
export async function chosenCandidates(
  { variant, candidates }: RemedyChoices,
  builtIn: Variant[],
  catalog: Catalog,
): Promise<Variant[]> {
  const names = candidates?.filter((name) => name !== 'none');
  const chosen = names?.map((name) => findByName('candidate', builtIn, name)) ?? builtIn;
  const own = await readVariants(variant, catalog);
  const taken = own.find(({ name }) => chosen.some((each) => each.name === name));
  if (taken) throw new InputError(`A built-in candidate is named "${taken.name}". Give your variant another name.`);
  if (own.length + chosen.length === 0) throw new InputError('With --candidates none, add your own with --variant.');
  return [...own, ...chosen];
}
