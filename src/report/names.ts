import type { GameHeader } from '../core/events.ts';
import { unique } from '../core/lists.ts';

export function shortModel(model: string): string {
  return model.split(/[/\\]/).at(-1) || model;
}

/** Shortens a label that ends in a model's name, unless two of the models would then look alike. */
export function shortNames(models: string[]): (label: string) => string {
  const distinct = unique(models.map(shortModel)).length === models.length;
  return (label) => {
    const model = distinct
      ? models.filter((name) => label.endsWith(name)).sort((a, b) => b.length - a.length)[0]
      : undefined;
    return model ? label.slice(0, -model.length) + shortModel(model) : label;
  };
}

/** A lane is named by what sets it apart: its harness, its model, or both. */
export function laneNames({ lanes }: GameHeader): string[] {
  const models = unique(lanes.flatMap(({ model }) => model?.model ?? []));
  const harnesses = unique(lanes.map(({ harness }) => harness));
  const shorten = shortNames(models);
  return lanes.map(({ harness, model }) => {
    if (!model) return harness;
    return harnesses.length > 1 ? `${shorten(model.model)} ${harness}` : shorten(model.model);
  });
}

export function modelsOfEpisode({ model, lanes }: GameHeader): string[] {
  return unique(lanes.map((lane) => lane.model?.model ?? model));
}
