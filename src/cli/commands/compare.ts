import type { Command } from 'commander';
import { tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';
import { printReports, type ResultOptions, withResultOptions } from '../results.ts';

async function run(a: string, b: string, options: ResultOptions & PluginOptions): Promise<void> {
  const { comparisons, gaps } = (await import('../../experiments/compare/compare.ts')).compare(a, b, options.catalog);
  const reports = comparisons.map((await import('../../experiments/compare/report.ts')).comparisonReport);
  const summaries = comparisons.map((comparison, index) => ({ ...comparison, findings: reports[index].findings }));
  await printReports(
    { reports, json: { ...(summaries.length === 1 ? summaries[0] : { reports: summaries }), gaps }, gaps },
    options,
  );
  for (const gap of gaps) tell(gap);
}

export function compare(program: Command): void {
  withResultOptions(program.command('compare'))
    .description('pair two runs by item or seed, and give each measure as B less A')
    .argument('<a>', 'a run folder, or a study folder')
    .argument('<b>', 'another, of the same experiment')
    .action(run);
}
