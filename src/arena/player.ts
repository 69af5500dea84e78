/** From a lane's name to how it plays: under a listed harness, or under a user's variant and its wording. */

import { ban } from '../../harnesses/ban.ts';
import { type AnyHarness, type Attempt, onFailure } from '../../harnesses/harness.ts';
import { legal } from '../../harnesses/legal.ts';
import { verbatim } from '../../harnesses/verbatim.ts';
import { conditions, conditionsIn, type Records } from '../../transcripts/conditions.ts';
import { findByName, InputError } from '../core/errors.ts';
import type { Settings, Variant } from '../core/settings.ts';
import type { Catalog } from './catalog.ts';
import { BUILT_IN } from './catalog.ts';
import { reworded, type Setup, setUp } from './setup.ts';

export interface Player {
  setup: Setup;
  harness: AnyHarness;
}

/** What a variant is unless its file says otherwise. */
export const PLAIN_RECORD = 'fail';

function recordKeeper({ name, record }: Variant, { format }: Settings, catalog: Catalog): AnyHarness {
  const summary = `${record}, under your own wording`;
  const listed = record === PLAIN_RECORD ? verbatim : catalog.harnesses.find((harness) => harness.name === record);
  if (listed) return { ...listed, name, summary };
  const condition = findByName('record', conditions, record);
  if (record === 'other')
    throw new InputError(`The variant ${name} keeps a move that was never made, so it can be probed and not played.`);
  if (conditionsIn(format, [record]).length === 0)
    throw new InputError(`The variant ${name} needs --format ${condition.onlyIn}.`);
  return { name, summary, keep: onFailure((_, { records }) => condition.record(records as Records) ?? []) };
}

function withoutEarlierFailures(attempts: readonly Attempt[]): Attempt[] {
  const latest = attempts.findLast(({ failure }) => failure);
  return attempts.filter((attempt) => !attempt.failure || attempt === latest);
}

function harnessOf(variant: Variant, settings: Settings, catalog: Catalog): AnyHarness {
  const keeper = recordKeeper(variant, settings, catalog);
  const harness = { ...keeper };
  if (variant.keep === 'latest')
    harness.keep = (attempts, start) => keeper.keep(withoutEarlierFailures(attempts), start);
  if (variant.decoder) harness.constrain = { ban, legal }[variant.decoder].constrain;
  return harness;
}

export function playerOf(settings: Settings, name: string, catalog: Catalog = BUILT_IN): Player {
  const variants = settings.variants ?? [];
  const found = findByName<Variant | AnyHarness>('harness', [...variants, ...catalog.harnesses], name);
  const variant = variants.find((each) => each === found);
  if (!variant) return { setup: setUp(settings, catalog), harness: found as AnyHarness };
  return { setup: setUp(reworded(settings, variant.wording), catalog), harness: harnessOf(variant, settings, catalog) };
}
