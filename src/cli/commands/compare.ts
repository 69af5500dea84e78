import type { Command } from 'commander';
import type { ReadOptions } from '../../agents/conversation.ts';
import type { RepeatOptions } from '../../agents/repeats.ts';
import type { Comparison } from '../../experiments/compare/compare.ts';
import { withOptions } from '../flags.ts';
import { tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';
import { printReports, type ResultOptions, resultOptions } from '../results.ts';
import { transcriptOptions } from '../transcript-options.ts';

type CompareOptions = ResultOptions & PluginOptions & ReadOptions & RepeatOptions;

async function compared(
  a: string,
  b: string,
  options: CompareOptions,
): Promise<{ comparisons: Comparison[]; gaps: string[] }> {
  const { isFolder } = await import('../../agents/files.ts');
  const { runsIn } = await import('../../experiments/runs.ts');
  if ([a, b].some((path) => isFolder(path) && runsIn(path).length > 0))
    return (await import('../../experiments/compare/compare.ts')).compare(a, b, options.catalog);
  const { compareTranscripts } = await import('../../experiments/compare/transcripts.ts');
  return { comparisons: [await compareTranscripts(a, b, options)], gaps: [] };
}

async function run(a: string, b: string, options: CompareOptions): Promise<void> {
  const { comparisons, gaps } = await compared(a, b, options);
  const reports = comparisons.map((await import('../../experiments/compare/report.ts')).comparisonReport);
  const summaries = comparisons.map((comparison, index) => ({ ...comparison, findings: reports[index].findings }));
  await printReports(
    { reports, json: { ...(summaries.length === 1 ? summaries[0] : { reports: summaries }), gaps }, gaps },
    options,
  );
  for (const gap of gaps) tell(gap);
}

export function compare(program: Command): void {
  withOptions(program.command('compare'), resultOptions, transcriptOptions)
    .description('pair two runs by item or seed, or two sets of transcripts by task, and give each measure as B less A')
    .argument('<a>', 'a run folder, a study folder, or transcripts as audit reads them')
    .argument('<b>', 'another of the same kind')
    .action(run);
}
