/** The probe's options, and what they come to once the files that they name are read. */

import { conditionNames, findCondition } from '../../../transcripts/conditions.ts';
import { formatNames } from '../../../transcripts/formats.ts';
import { BUILT_IN, type Catalog, harnessNames, recordFields } from '../../arena/catalog.ts';
import { classicOption, GAME_NAMES, seedOption, wordingOption } from '../../arena/options.ts';
import { variantOption } from '../../arena/wording-files.ts';
import { findByName, InputError } from '../../core/errors.ts';
import { unique } from '../../core/lists.ts';
import { fileOption, listOf, nameList, option, switchOption, wholeNumber, withDefault } from '../../core/options.ts';
import { notations, type Variant } from '../../core/settings.ts';
import type { ProbeOptions } from './common.ts';
import { CURVE_STARTS, type Curve, curves } from './curves.ts';
import { sources } from './records.ts';

export const probeOptions = {
  game: option('names', `${GAME_NAMES} (default: all)`, nameList),
  notation: option('names', `${notations.join(', ')} (default: all)`, listOf(notations)),
  format: withDefault(option('names', formatNames.join(', '), listOf(formatNames)), ['chat']),
  conditions: option('names', `${conditionNames.join(', ')} (default: all); or any harness`, nameList),
  variant: variantOption('add the condition NAME, which is fail under that wording file, or the record that it names'),
  harness: option('names', "also score the record that each of these harnesses keeps, a plug-in's too", nameList),
  curves: option('names', 'dose: after 1 to 8 records; distance: after 0 to 8 legal turns', listOf(curves)),
  source: option('names', `of the failed move: ${sources.join(', ')} (default: perturbed)`, listOf(sources)),
  positions: option('n', 'positions for each game (default: 40), or the first n of --items', wholeNumber(1, 10_000)),
  items: fileOption('your own items, as JSON Lines, in place of the games'),
  ladder: switchOption('the models are stages of training, in order'),
  classic: classicOption,
  seed: seedOption,
  wording: wordingOption,
};

export interface ConditionChoices {
  conditions?: string[];
  harness?: string[];
  curves?: Curve[];
}

/** These harnesses keep the record of the condition with their name. */
const BOTH = ['abstract', 'echo', 'instruction'];

/** Sorts the names into listed conditions and added ones. What is added needs `pre` and `fail` to be compared with. */
export function chosenConditions(
  { conditions = conditionNames, harness = [], curves: chosenCurves = [] }: ConditionChoices,
  own: Variant[],
  catalog: Catalog = BUILT_IN,
): Pick<ProbeOptions, 'conditions' | 'variants' | 'curves'> {
  for (const name of harness) {
    findByName<{ name: string }>('harness', [...catalog.harnesses, ...own], name);
    if (findCondition(name) && !BOTH.includes(name))
      throw new InputError(`The harness "${name}" has the name of a condition. Give it another to probe it.`);
  }
  const names = unique([...conditions, ...harness]);
  const known = unique([...conditionNames, ...harnessNames(catalog, own)]);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new InputError(`"${unknown}" is not one of: ${known.join(', ')}.`);
  const probed = names
    .filter((name) => !findCondition(name) && !own.some((variant) => variant.name === name))
    .map((name): Variant => ({ name, ...recordFields(name, catalog), wording: {} }));
  const variants = [...probed, ...own];
  const needed = [
    ...(variants.length > 0 ? ['pre', 'fail'] : []),
    ...chosenCurves.flatMap((curve) => CURVE_STARTS[curve]),
  ];
  return { conditions: unique([...needed, ...names.filter(findCondition)]), variants, curves: chosenCurves };
}
