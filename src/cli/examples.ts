/** What `backfire export` does: it prints or writes the examples, and says what gave none. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { groupBy, unique } from '../core/lists.ts';
import { dashed } from '../core/options.ts';
import { plural } from '../core/text.ts';
import { type CollectOptions, collectExamples } from '../experiments/training/collect.ts';
import { type ExampleFormat, isLeftOut, type LeftOut } from '../experiments/training/example.ts';
import { type Line, linesOf } from '../experiments/training/lines.ts';
import { splitLines, withFewerAgain } from '../experiments/training/split.ts';
import type { Prompts } from '../models/text/prompts.ts';
import { checkOutput, writeOutputFile } from '../store/outputs.ts';
import { withProgress } from './model-options.ts';
import { printJsonText, tell } from './output.ts';

export interface ExportOptions extends CollectOptions {
  format: ExampleFormat;
  out?: string;
  heldOut?: number;
  mostAgain: number;
  seed: number;
  sham?: boolean;
  model?: string;
}

const isLine = (made: Line | LeftOut): made is Line => !isLeftOut(made);
const pathIn = (out: string, part: string): string => join(out, `${part}.jsonl`);

function checkOptions(paths: string[], options: ExportOptions): void {
  const { out, sham, format } = options;
  if (sham && format !== 'dpo') throw new InputError('--sham changes what is rejected, so it is for --format dpo.');
  if (out !== undefined) {
    for (const part of ['train', 'test', 'sham']) checkOutput(pathIn(out, part), 'examples', { inputs: paths });
    return;
  }
  const stray = (['heldOut', 'sham'] as const).find((key) => options[key] !== undefined);
  if (stray) throw new InputError(`--${dashed(stray)} goes with --out DIR.`);
}

async function promptsOf(model: string): Promise<Prompts> {
  const { loadPrompts } = await import('../models/template-only.ts');
  return withProgress((onProgress) => loadPrompts(model, { onProgress, onNotice: tell }));
}

function describe(lines: Line[]): string {
  const again = lines.filter(({ kind }) => kind === 'again').length;
  const groups = plural(unique(lines.map(({ group }) => group)).length, 'position or task', 'positions or tasks');
  return `${plural(lines.length, 'example')} from ${groups}: ${lines.length - again} after a failure, and ${again} where the same action is right again`;
}

function tellLeftOut(all: LeftOut[]): void {
  for (const same of groupBy(all, ({ what, reason }) => `${what} ${reason}`).values())
    tell(`Left out ${plural(same.length, same[0].what)}, as ${same[0].reason}.`);
}

function writeSplit(out: string, lines: Line[], { heldOut = 10, seed, sham }: ExportOptions): void {
  const { train, test, leftOut } = splitLines(lines, heldOut, seed);
  tellLeftOut(leftOut);
  function write(part: string, own: Line[], field: 'text' | 'sham'): void {
    writeOutputFile(pathIn(out, part), 'examples', own.map((line) => `${line[field]}\n`).join(''));
    tell(`Wrote ${pathIn(out, part)}, with ${describe(own)}.`);
  }
  write('train', train, 'text');
  write('test', test, 'text');
  if (sham) write('sham', train, 'sham');
  else if (existsSync(pathIn(out, 'sham'))) {
    rmSync(pathIn(out, 'sham'));
    tell(`Removed ${pathIn(out, 'sham')}, which was the twin of an earlier export.`);
  }
}

export async function exportExamples(paths: string[], options: ExportOptions): Promise<void> {
  checkOptions(paths, options);
  const { out, model, format, sham } = options;
  const { outcomes, notices } = await collectExamples(paths, options);
  notices.forEach(tell);
  const prompts = model === undefined ? undefined : await promptsOf(model);
  const made = await linesOf(outcomes, { format, sham, prompts });
  const mixed = withFewerAgain(made.filter(isLine), options.mostAgain, options.seed);
  const lines = mixed.filter(isLine);
  tellLeftOut([...made, ...mixed].filter(isLeftOut));
  if (lines.length === 0) {
    const why = made.length === 0 ? 'Nothing fails there.' : 'All was left out.';
    throw new InputError(`There is no example in ${paths.join(', ')}. ${why}`);
  }
  if (out !== undefined) writeSplit(out, lines, options);
  else {
    for (const { text } of lines) printJsonText(text);
    tell(`Printed ${describe(lines)}.`);
  }
  if (lines.every(({ kind }) => kind !== 'again'))
    tell('In no example is the same action right again, so these alone may teach a model never to repeat anything.');
  if (!prompts && outcomes.some((each) => !isLeftOut(each) && typeof each.right !== 'string'))
    tell('Some chat templates drop tools and calls. With --model NAME, they are written as text for such a model.');
}
