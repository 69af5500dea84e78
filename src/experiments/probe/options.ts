/** The probe's options, and what they come to once the files that they name are read. */

import { findHarness } from '../../../harnesses/index.ts';
import { conditionNames, conditionsNamed } from '../../../harnesses/listed.ts';
import { formatNames } from '../../../transcripts/formats.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { harnessOption, variantOption } from '../../arena/harness-options.ts';
import { GAME_NAMES, seedOption, wordingOption } from '../../arena/options.ts';
import { InputError } from '../../core/errors.ts';
import type { HarnessData } from '../../core/harness.ts';
import { unique } from '../../core/lists.ts';
import { fileOption, listOf, nameList, option, switchOption, wholeNumber, withDefault } from '../../core/options.ts';
import { notations } from '../../core/settings.ts';
import type { ProbeOptions } from './common.ts';
import { CURVE_STARTS, type Curve, curves } from './curves.ts';
import { sources } from './records.ts';

export const probeOptions = {
  game: option('names', `${GAME_NAMES} (default: all)`, nameList),
  notation: option('names', `${notations.join(', ')} (default: all)`, listOf(notations)),
  format: withDefault(option('names', formatNames.join(', '), listOf(formatNames)), ['chat']),
  conditions: harnessOption(`${conditionNames.join(', ')} (default: all); or any harness`),
  harness: harnessOption('also score what each of these harnesses keeps of the failure: names, or .yaml files'),
  variant: variantOption,
  curves: option('names', 'dose: after 1 to 8 traces; distance: after 0 to 8 legal turns', listOf(curves)),
  again: switchOption('also score the correct move where it is right a second time'),
  source: option('names', `of the failed move: ${sources.join(', ')} (default: perturbed)`, listOf(sources)),
  positions: option('n', 'positions for each game (default: 40), or the first n of --items', wholeNumber(1, 10_000)),
  items: fileOption('your own items, as JSON Lines, in place of the games'),
  ladder: switchOption('the models are stages of training, in order'),
  seed: seedOption,
  wording: wordingOption,
};

/** Sorts the names into listed conditions and added harnesses. What is added needs `pre` and `fail` to be compared with. */
export function chosenConditions(
  names: string[],
  own: HarnessData[],
  { catalog, onItems, curves: chosenCurves = [] }: { catalog: Catalog; onItems: boolean; curves?: Curve[] },
): Pick<ProbeOptions, 'conditions' | 'added' | 'curves'> {
  const listed = names.filter((name) => conditionNames.includes(name));
  const hidden = catalog.harnesses.find(({ name, plugin }) => plugin && listed.includes(name));
  if (hidden) throw new InputError(`The harness "${hidden.name}" has the name of a condition. Give it another.`);
  const known = { own, listed: catalog.harnesses, noun: onItems ? 'call' : 'move' };
  const added = names.filter((name) => !listed.includes(name)).map((name) => findHarness(name, known));
  const needed = [
    ...(added.length > 0 ? ['pre', 'fail'] : []),
    ...chosenCurves.flatMap((curve) => CURVE_STARTS[curve]),
  ];
  return { conditions: conditionsNamed(unique([...needed, ...listed])), added, curves: chosenCurves };
}
