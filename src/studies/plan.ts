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

/** Downloads every model, and leaves those that cannot be had out of the parts and their ladders. */
export async function fetchModels(
  planned: PlannedPart[],
  identify: (name: string) => Promise<ModelInfo>,
  skips: SkippedWork,
): Promise<{ parts: PlannedPart[]; found: Map<string, ModelInfo> }> {
  const found = new Map<string, ModelInfo>();
  for (const name of modelsIn(planned)) {
    const info = await skips.attempt(name, undefined, () => identify(name));
    if (info) found.set(name, info);
  }
  const parts = planned.map((part) => {
    const models = part.models.filter((name) => found.has(name));
    return {
      ...part,
      models,
      plan: withLadder(
        part.plan,
        models.map((name) => found.get(name) as ModelInfo),
      ),
    };
  });
  return { parts: parts.filter(({ models }) => models.length > 0), found };
}
