import type { Command } from 'commander';
import { printResults, withResultOptions } from '../results.ts';

export function report(program: Command): void {
  withResultOptions(program.command('report'))
    .description('analyse run folders, from their records alone')
    .argument('<dir...>', 'run folders; those with the same settings are analysed together')
    .action((folders, options) => printResults(folders, options));
}
