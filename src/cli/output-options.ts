/** Holds every path that a command is told to write to the rule for outputs, before the command does any work. */
import { dirname, extname, join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import { realPath } from '../core/paths.ts';
import { checkOutput, checkOutputFolder, checkPlace, figuresFolder, type Surroundings } from '../store/outputs.ts';

type OutputOptions = Partial<Record<(typeof OUTPUTS)[number], string>>;
const OUTPUTS = ['out', 'save', 'saveItems', 'export', 'html', 'csv', 'latex'] as const;

export function exportKind(path: string): 'cast' | 'markdown' {
  const ending = extname(path).toLowerCase();
  if (ending === '.cast') return 'cast';
  if (ending === '.md') return 'markdown';
  throw new InputError(`Cannot export to ${path}: name a .cast or a .md file.`);
}

/** A study has a page whether or not one is asked for. A shard of one has not. */
export function pageOfStudy({ out, html, shard }: OutputOptions & { shard?: unknown }): string | undefined {
  return html ?? (shard || out === undefined ? undefined : join(out, 'report.html'));
}

/** The command's arguments, and the files that its other options name. */
function inputsOf(command: Command): string[] {
  const inputs = [...command.args];
  for (const option of command.options) {
    const name = option.attributeName();
    if (!option.flags.includes('file>') || OUTPUTS.some((output) => output === name)) continue;
    for (const value of [command.getOptionValue(name) ?? []].flat()) inputs.push(value.path ?? value);
  }
  return inputs.filter((input) => typeof input === 'string');
}

/** A table's file is named after its experiment. A command with no --out has no work to lose, and checks as it writes. */
async function tableNames(out: string | undefined, ending: string): Promise<RegExp | undefined> {
  if (out === undefined) return undefined;
  const { experiments } = await import('../experiments/index.ts');
  return new RegExp(`^(\\d+-)?(${experiments.map(({ name }) => name).join('|')})-.*\\.${ending}$`);
}

export async function checkOutputs(command: Command): Promise<void> {
  const options = command.opts<OutputOptions>();
  const { out, save, saveItems, csv, latex } = options;
  const empty = command.options.find((option) =>
    OUTPUTS.some((name) => name === option.attributeName() && options[name] === ''),
  );
  if (empty) throw new InputError(`${empty.long} needs a path, and was given an empty one.`);
  const isStudy = command.name() === 'study';
  const hasParts = isStudy || command.name() === 'merge';
  const html = isStudy ? pageOfStudy(options) : options.html;
  const surroundings: Surroundings = {
    inputs: inputsOf(command),
    isComingRun: (folder) =>
      out !== undefined && [folder, ...(hasParts ? [dirname(folder)] : [])].includes(realPath(out)),
  };

  if (out) checkPlace(out, { inputs: surroundings.inputs });
  if (save) checkOutput(save, 'episode', surroundings);
  if (saveItems) checkOutput(saveItems, 'items', surroundings);
  if (options.export) checkOutput(options.export, exportKind(options.export), surroundings);
  if (csv) checkOutputFolder(csv, 'table', await tableNames(out, 'csv'), surroundings);
  if (latex) checkOutputFolder(latex, 'latex', await tableNames(out, 'tex'), surroundings);
  // A cluster's merge job writes the study's own page, whatever --html says.
  if (out && command.getOptionValue('slurm')) checkOutput(join(out, 'report.html'), 'page');
  if (html) {
    if ([out, csv, latex].some((folder) => folder && realPath(folder) === realPath(html)))
      throw new InputError(`${html} cannot be both the page and a folder.`);
    checkOutput(html, 'page', surroundings);
    checkOutputFolder(figuresFolder(html), 'figure', /^\d+-.*\.svg$/, surroundings);
  }
}
