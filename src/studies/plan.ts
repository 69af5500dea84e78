/** From a study's parts to their plans, and to the models that can be had. */

import { join } from 'node:path';
import type { Catalog } from '../arena/catalog.ts';
import { InputError, messageOf, RunError } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { withLadder, withRemoteLimits } from '../experiments/for-models.ts';
import type { Plan } from '../experiments/plan.ts';
import { CapReached } from '../models/remote/meter.ts';
import type { Study, StudyPart } from './file.ts';

export interface PlannedPart extends StudyPart {
  plan: Plan;
}

export const modelsIn = (parts: StudyPart[]): string[] => unique(parts.flatMap(({ models }) => models));

export interface StudyPlanning {
  catalog: Catalog;
  out?: string;
  maxTokens?: number;
  maxCalls?: number;
  notify(text: string): void;
}

export async function planStudy(
  { parts }: Study,
  { out, maxTokens, maxCalls, notify, catalog }: StudyPlanning,
): Promise<PlannedPart[]> {
  const planned: PlannedPart[] = [];
  for (const part of parts) {
    try {
      const folder = out ? join(out, part.name) : undefined;
      const plan = await part.experiment.plan(part.options, { folder, models: part.models, maxCalls, notify, catalog });
      planned.push({ ...part, plan: withRemoteLimits(plan, part.models, maxTokens) });
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${part.place}: ${error.message}`) : error;
    }
  }
  return planned;
}

/** What could not be done. The rest of the study goes on. */
export class SkippedWork {
  readonly list: { model: string; part?: string; reason: string }[] = [];
  /** The user's own cap leaves the study unfinished, and is no failure. */
  failed = false;

  constructor(private readonly notify: (text: string) => void) {}

  get gaps(): string[] {
    return this.list.map(({ model, part, reason }) => `${model} was skipped${part ? ` in ${part}` : ''}: ${reason}`);
  }

  async attempt<T>(model: string, part: string | undefined, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RunError)) throw error;
      this.failed ||= !(error instanceof CapReached);
      this.list.push({ model, part, reason: messageOf(error) });
      this.notify(`Skipping ${model}${part ? ` in ${part}` : ''}: ${messageOf(error)}`);
      return undefined;
    }
  }

  conclude(): void {
    const names = this.list.map(({ model, part }) => (part ? `${model} in ${part}` : model));
    if (names.length > 0) this.notify(`The study is not complete. Skipped: ${names.join(', ')}`);
  }
}

export interface FetchedPart extends PlannedPart {
  /** Who each of its `models` turned out to be. */
  identities: ModelInfo[];
}

/** Downloads every model, and leaves those that cannot be had out of the parts and their ladders. */
export async function fetchModels(
  planned: PlannedPart[],
  identify: (name: string) => Promise<ModelInfo>,
  skips: SkippedWork,
): Promise<FetchedPart[]> {
  const found = new Map<string, ModelInfo | undefined>();
  for (const name of modelsIn(planned)) found.set(name, await skips.attempt(name, undefined, () => identify(name)));
  const parts = planned.map((part) => {
    const models = part.models.filter((name) => found.get(name));
    const identities = models.flatMap((name) => found.get(name) ?? []);
    return { ...part, models, identities, plan: withLadder(part.plan, identities) };
  });
  return parts.filter(({ models }) => models.length > 0);
}
