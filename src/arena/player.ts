/** From a lane's name to how it plays: under a listed harness, or under a user's variant and its wording. */
import { type AnyHarness, onFailure } from '../../harnesses/harness.ts';
import { harnesses } from '../../harnesses/index.ts';
import { verbatim } from '../../harnesses/verbatim.ts';
import { conditions, conditionsIn, type Records } from '../../transcripts/conditions.ts';
import { InputError, named } from '../core/errors.ts';
import type { Settings, Variant } from '../core/settings.ts';
import { reworded, type Setup, setUp } from './setup.ts';

export interface Player {
  setup: Setup;
  harness: AnyHarness;
}

/** What a variant is unless its file says otherwise. */
export const PLAIN_RECORD = 'fail';

function harnessOf({ name, record }: Variant, { format }: Settings): AnyHarness {
  const summary = `${record}, under your own wording`;
  const listed = record === PLAIN_RECORD ? verbatim : harnesses.find((harness) => harness.name === record);
  if (listed) return { ...listed, name, summary };
  const condition = named('record', conditions, record);
  if (record === 'other')
    throw new InputError(`The variant ${name} keeps a move that was never made, so it can be probed and not played.`);
  if (conditionsIn(format, [record]).length === 0)
    throw new InputError(`The variant ${name} needs --format ${condition.onlyIn}.`);
  return { name, summary, keep: onFailure((_, { records }) => condition.record(records as Records) ?? []) };
}

export function playerOf(settings: Settings, name: string): Player {
  const found = named<Variant | AnyHarness>('harness', [...(settings.variants ?? []), ...harnesses], name);
  if ('keep' in found) return { setup: setUp(settings), harness: found };
  return { setup: reworded(settings, found.wording), harness: harnessOf(found, settings) };
}
