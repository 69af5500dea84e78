import type { Command } from 'commander';
import { nameList } from '../../core/options.ts';
import { withOptions } from '../flags.ts';
import { printResults, resultOptions } from '../results.ts';

export function report(program: Command): void {
  withOptions(program.command('report'), resultOptions)
    .description('analyse run folders, from their records alone')
    .argument('<dir...>', 'run folders; those with the same settings are analysed together')
    .option('--by <fields>', 'split the measures by any fields of the items, episodes or trials', nameList)
    .action((folders, options) => printResults(folders, options));
}
