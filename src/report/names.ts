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
