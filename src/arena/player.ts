/** From a lane's name to how it plays: under a listed harness, or under a user's variant and its wording. */
import { ban } from '../../harnesses/ban.ts';
import { type AnyHarness, type Attempt, onFailure } from '../../harnesses/harness.ts';
import { harnesses } from '../../harnesses/index.ts';
import { legal } from '../../harnesses/legal.ts';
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

function recordKeeper({ name, record }: Variant, { format }: Settings): AnyHarness {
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

function withoutEarlierFailures(attempts: readonly Attempt[]): Attempt[] {
  const latest = attempts.findLast(({ failure }) => failure);
  return attempts.filter((attempt) => !attempt.failure || attempt === latest);
}

function harnessOf(variant: Variant, settings: Settings): AnyHarness {
  const keeper = recordKeeper(variant, settings);
  const harness = { ...keeper };
  if (variant.keep === 'latest')
    harness.keep = (attempts, start) => keeper.keep(withoutEarlierFailures(attempts), start);
  if (variant.decoder) harness.constrain = { ban, legal }[variant.decoder].constrain;
  return harness;
}

/** Whether a variant holds the decoder to anything, by its own word or by its record's. */
export function constrainsDecoder({ record, decoder }: Variant): boolean {
  return decoder !== undefined || harnesses.some(({ name, constrain }) => name === record && constrain);
}

export function playerOf(settings: Settings, name: string): Player {
  const variants = settings.variants ?? [];
  const found = named<Variant | AnyHarness>('harness', [...variants, ...harnesses], name);
  const variant = variants.find((each) => each === found);
  if (!variant) return { setup: setUp(settings), harness: found as AnyHarness };
  return { setup: reworded(settings, variant.wording), harness: harnessOf(variant, settings) };
}
