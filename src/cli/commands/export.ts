import type { Command } from 'commander';
import { choiceOption, option, switchOption, wholeNumber, withDefault } from '../../core/options.ts';
import { exampleFormats } from '../../experiments/training/example.ts';
import type { ExportOptions } from '../examples.ts';
import { withOptions } from '../flags.ts';
import { transcriptOptions } from '../transcript-options.ts';

const exportOptions = {
  format: withDefault(choiceOption('name', "the layout of TRL's trainer of that name", exampleFormats), 'dpo'),
  out: option('dir', 'write train.jsonl and test.jsonl there, in place of printing the examples', String),
  heldOut: option('percent', 'with --out: of the positions and tasks, for the test (default: 10)', wholeNumber(0, 99)),
  mostAgain: withDefault(
    option('percent', 'of the examples, in which the same action may be right again', wholeNumber(0, 100)),
    30,
  ),
  seed: withDefault(option('n', 'of the choice of those, and of the split', wholeNumber(0, 2 ** 31)), 1),
  sham: switchOption('with --out: also write sham.jsonl, which rejects another wrong move in place of the repeat'),
  model: option('name', "fit the messages to this model's chat template, as they are fitted for scoring", String),
  lastCalls: option('n', "keep only so many of a transcript's calls in each prompt", wholeNumber(1, 1e6)),
};

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('turn failures into training examples, in which a right action is chosen and the repeat rejected')
    .argument('<path...>', "a probe's folder, a folder of rollouts, or your agent's transcripts");
  withOptions(command, exportOptions, transcriptOptions).action(async (paths: string[], options: ExportOptions) =>
    (await import('../examples.ts')).exportExamples(paths, options),
  );
}
