import type { Command } from 'commander';
import { nameList } from '../../core/options.ts';
import { printResults, withResultOptions } from '../results.ts';

export function report(program: Command): void {
  withResultOptions(program.command('report'))
    .description('analyse run folders, from their records alone')
    .argument('<dir...>', 'run folders; those with the same settings are analysed together')
    .option('--by <fields>', 'split the measures by any fields of the items, episodes or trials', nameList)
    .action((folders, options) => printResults(folders, options));
}
