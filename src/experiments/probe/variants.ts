/** The conditions that a user adds: variants, and harnesses. Games and a user's items are both put under them here. */

import type { AnyHarness } from '../../../harnesses/harness.ts';
import { findCondition, underCondition } from '../../../transcripts/conditions.ts';
import type { Wording } from '../../../transcripts/say.ts';
import type { Transcript } from '../../../transcripts/transcript.ts';
import { type Catalog, findHarness } from '../../arena/catalog.ts';
import type { ConditionPrompt, ScorableFailure } from '../../arena/gain.ts';
import { fingerprint } from '../../core/hash.ts';
import type { Variant } from '../../core/settings.ts';
import { ownPre } from './records.ts';

/** The context before a failure, and with its record. */
export interface BeforeAndAfter {
  before: Transcript;
  after?: Transcript;
}

/** One item under one wording. */
export interface WordedFailure extends ScorableFailure {
  keptBy(harness: AnyHarness): Promise<BeforeAndAfter>;
}

function contextsOf(item: WordedFailure, record: string, catalog: Catalog): BeforeAndAfter | Promise<BeforeAndAfter> {
  if (!findCondition(record)) return item.keptBy(findHarness(record, catalog));
  return { before: item.context, after: underCondition(item.context, item.records, record) };
}

/** A variant whose record the item lacks is left out. One that changes what comes before the record has its own `pre`. */
export async function askVariants(
  worded: (changes: Wording) => WordedFailure,
  variants: Variant[],
  catalog: Catalog,
): Promise<ConditionPrompt[]> {
  if (variants.length === 0) return [];
  const plain = worded({});
  const pre = fingerprint(plain.render(plain.context));
  const asked: ConditionPrompt[] = [];
  for (const { name, record, wording } of variants) {
    const item = worded(wording);
    const { before, after } = await contextsOf(item, record, catalog);
    if (!after) continue;
    const own = item.render(before);
    if (fingerprint(own) !== pre) asked.push({ condition: ownPre(name), prompt: own });
    asked.push({ condition: name, prompt: item.render(after) });
  }
  return asked;
}
