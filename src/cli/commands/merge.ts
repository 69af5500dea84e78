import type { Command } from 'commander';
import { BUILT_IN } from '../../arena/catalog.ts';
import { plural } from '../../core/text.ts';
import type { Merged } from '../../experiments/merge.ts';
import { withOptions } from '../flags.ts';
import { tell } from '../output.ts';
import { printResults, type ResultOptions, resultOptions } from '../results.ts';

const NAMED = 20;

function describe({ folder, records, missing, conflicting, unfinished }: Merged): string {
  // Only a shard lists its keys beforehand.
  const lacks =
    missing.length === 0 && unfinished.length > 0
      ? `unfinished for ${unfinished.join(', ')}`
      : `${missing.length} missing`;
  return `${folder}: ${plural(records, 'record')}, ${lacks}, ${conflicting.length} conflicting`;
}

export async function mergeAndReport(folders: string[], options: ResultOptions & { out: string }): Promise<void> {
  const merged = (await import('../../experiments/merge.ts')).merge(folders, options.out);
  const gaps = merged.filter(({ missing, conflicting }) => missing.length + conflicting.length > 0).map(describe);
  await printResults([options.out], { catalog: BUILT_IN, ...options }, { merged, gaps });
  for (const run of merged) {
    const { missing, conflicting } = run;
    tell(describe(run));
    for (const [what, keys] of Object.entries({ missing, conflicting })) {
      for (const key of keys.slice(0, NAMED)) tell(`  ${what}: ${key}`);
      if (keys.length > NAMED) tell(`  and ${keys.length - NAMED} more; --json lists them all`);
      if (keys.length > 0) process.exitCode = 1;
    }
  }
}

export function merge(program: Command): void {
  withOptions(program.command('merge'), resultOptions)
    .description('join the folders that --shard made, and name any missing or conflicting key')
    .argument('<dir...>', 'run folders, or study folders')
    .requiredOption('--out <dir>', 'the joined folder')
    .action(mergeAndReport);
}
