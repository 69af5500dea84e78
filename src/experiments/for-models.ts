/** What a plan fixes once its models are known. */
import type { ModelInfo } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { backendOf } from '../models/backends.ts';
import type { Plan } from './plan.ts';

/** Stages are known by their revisions, since two can share a name. One stage is no ladder. */
export function withLadder(plan: Plan, models: ModelInfo[]): Plan {
  const stages = unique(models.map(({ model, revision }) => `${model}@${revision}`));
  return { ...plan, ladder: plan.staged && stages.length > 1 ? stages : undefined };
}

/** Where the server's decoder writes the reply, its limit changes what the records mean. */
export function withRemoteLimits(plan: Plan, models: string[], maxTokens: number | undefined): Plan {
  const limits = models
    .filter((name) => !backendOf(name).can.constrain)
    .map((name) => [`max-tokens (${name})`, maxTokens ?? null]);
  return { ...plan, fixed: { ...plan.fixed, ...Object.fromEntries(limits) } };
}
