import { type Command, Option } from 'commander';
import { repeated, wholeNumber } from '../../core/options.ts';
import { withBatchOptions } from '../batch.ts';
import type { StudyOptions } from '../study.ts';

/** The options that a cluster's tasks are not given as they stand. */
const LOCAL = ['out', 'slurm', 'dryRun', 'json', 'csv', 'latex', 'html', 'shard', 'all', 'plain', 'ascii'];

function jobArray(text: string): StudyOptions['slurm'] {
  const [count, throttle] = text.split(/%(.*)/, 2).map((part) => wholeNumber(1, 10_000)(part));
  return { count, throttle };
}

function flagsOf(command: Command): string[] {
  return command.options.flatMap((option) => {
    const value = LOCAL.includes(option.attributeName()) ? undefined : command.getOptionValue(option.attributeName());
    return value === undefined ? [] : [value].flat().map((each) => `${option.long}=${each}`);
  });
}

export function study(program: Command): void {
  const command = program
    .command('study')
    .description('run a whole study, models × experiments, and write its report')
    .argument('<file>', 'a YAML study, or a built-in one: quick, findings, training, games, routing')
    .option('--part <names>', 'run only the parts of these names')
    .option('--set <key=value>', 'change a setting in every part that has it, as in positions=10', repeated)
    .addOption(
      new Option(
        '--slurm <n>',
        'submit n shards as a Slurm job array, then a job that merges and reports; 100%10 runs ten at a time',
      )
        .argParser(jobArray)
        .conflicts('shard'),
    );
  withBatchOptions(command, "models to run in place of the file's", "the file's").action(
    async (file: string, options: StudyOptions) =>
      (await import('../study.ts')).runStudy(file, options, flagsOf(command)),
  );
}
