/** From a study's parts to experiments, and to the models that can be had. */
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { unique } from '../../core/lists.ts';
import type { Experiment } from '../../experiments/experiment.ts';
import { CapReached } from '../../models/remote/meter.ts';
import { ladderOf, withRemoteLimits } from '../batch.ts';
import { identify, type ModelOptions } from '../model-options.ts';
import { tell } from '../output.ts';
import type { Part, Study } from './file.ts';

export interface Planned extends Part {
  experiment: Experiment;
}

export const modelsIn = (parts: Part[]): string[] => unique(parts.flatMap(({ models }) => models));

export async function planStudy({ parts }: Study, options: ModelOptions): Promise<Planned[]> {
  const planned: Planned[] = [];
  for (const part of parts) {
    try {
      planned.push({
        ...part,
        experiment: withRemoteLimits(await part.command.plan(part.options as never), part.models, options),
      });
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${part.place}: ${error.message}`) : error;
    }
  }
  return planned;
}

/** What could not be done. The rest of the study goes on, and the exit status says so. */
export class Skips {
  readonly list: { model: string; part?: string; reason: string }[] = [];
  private failed = false;

  get gaps(): string[] {
    return this.list.map(({ model, part, reason }) => `${model} was skipped${part ? ` in ${part}` : ''}: ${reason}`);
  }

  async attempt<T>(model: string, part: string | undefined, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RunError)) throw error;
      // The user's own cap leaves the study unfinished, and is no failure.
      this.failed ||= !(error instanceof CapReached);
      this.list.push({ model, part, reason: messageOf(error) });
      tell(`Skipping ${model}${part ? ` in ${part}` : ''}: ${messageOf(error)}`);
      return undefined;
    }
  }

  conclude(): void {
    if (this.list.length === 0) return;
    tell(
      `The study is not complete. Skipped: ${this.list.map(({ model, part }) => (part ? `${model} in ${part}` : model)).join(', ')}`,
    );
    if (this.failed) process.exitCode = 1;
  }
}

/** Downloads every model, and leaves those that cannot be had out of the parts and their ladders. */
export async function fetchModels(
  planned: Planned[],
  options: ModelOptions,
  skips: Skips,
): Promise<{ parts: Planned[]; found: Map<string, ModelInfo> }> {
  const found = new Map<string, ModelInfo>();
  for (const name of modelsIn(planned)) {
    const info = await skips.attempt(name, undefined, () => identify(name, options));
    if (info) found.set(name, info);
  }
  const parts = planned.map((part) => {
    const models = part.models.filter((name) => found.has(name));
    const ladder = part.options.ladder ? ladderOf(models.map((name) => found.get(name) as ModelInfo)) : undefined;
    return { ...part, models, experiment: { ...part.experiment, ladder } };
  });
  return { parts: parts.filter(({ models }) => models.length > 0), found };
}
