/** A harness decides what the context keeps of each failure, and what the next reply may be. It knows no game. */

import type { Constraint } from '../src/core/constraint.ts';
import type { HarnessData } from '../src/core/harness.ts';
import { type MaybeAsync, whenReady } from '../src/core/maybe-async.ts';
import type { Edits, History, Step, Turn } from '../transcripts/history.ts';
import { filledIn } from '../transcripts/say.ts';
import { type AnyPluginHarness, keptByPlugin, type Situation } from './plugin.ts';
import { traceOf, traces } from './traces.ts';

/** Its `trace` is one of the traces, unless a `plugin` decides what is kept. */
export interface Harness extends HarnessData {
  /** What follows a failure, in a few words. */
  summary: string;
  plugin?: AnyPluginHarness;
}

function endingFor({ ending = '' }: Harness, { failure }: Step): string {
  return filledIn(ending, failure?.placeholders ?? {});
}

/** The failures that the harness does not keep at all. */
function forgotten({ keep }: Harness, steps: Step[]): Step[] {
  return keep === 'latest' ? steps.filter(({ failure }) => failure).slice(0, -1) : [];
}

function tracesOf(harness: Harness, steps: Step[]): Edits['steps'] | undefined {
  const edited = new Map<number, Turn[]>();
  for (const step of steps) {
    if (!step.failure) continue;
    const once = traceOf(harness.trace, step, (failed) => endingFor(harness, failed));
    if (!once) return undefined;
    edited.set(step.id, Array.from({ length: harness.times ?? 1 }, () => once).flat());
  }
  return edited;
}

/**
 * Undefined where a failure lacks a text that the harness would keep, as a user's item may. Only a plug-in whose `keep`
 * is async makes it a promise.
 */
export function editsOf(harness: Harness, { start, steps }: History): MaybeAsync<Edits | undefined> {
  const dropped = new Set(forgotten(harness, steps));
  const remembered = steps.filter((step) => !dropped.has(step));
  const kept = harness.plugin
    ? keptByPlugin(harness.plugin, { start, steps: remembered }, (step) => endingFor(harness, step))
    : tracesOf(harness, remembered);
  return whenReady(kept, (edited) => {
    for (const { id } of dropped) edited?.set(id, []);
    return edited && { instructs: harness.instructs, steps: edited };
  });
}

export function constraintOf({ decoder, plugin }: Harness, situation: Situation): Constraint | undefined {
  const { failedHere, legalReplies, repeatsFailure } = situation;
  switch (decoder) {
    case 'ban':
      // It holds even where nothing has failed yet: a reply's second move is made at another position.
      return { kind: 'refuse', refuses: repeatsFailure };
    case 'legal':
      // A losing move that was taken back is legal, and has failed all the same.
      return failedHere
        ? { kind: 'only', replies: legalReplies.filter((reply) => !repeatsFailure(reply, true)) }
        : undefined;
    default:
      return plugin?.constrain?.(situation);
  }
}

export function hidesFromAttention({ trace, plugin }: Harness): boolean {
  return !plugin && traces[trace]?.action === 'hidden';
}

export function constrainsDecoder({ decoder, pluginConstrains }: Harness): boolean {
  return Boolean(decoder ?? pluginConstrains);
}
