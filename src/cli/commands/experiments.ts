/** A command for each experiment. */
import type { Command } from 'commander';
import { experiments } from '../../experiments/index.ts';
import { type BatchOptions, runBatch, withBatchOptions } from '../batch.ts';
import { withOptions } from '../flags.ts';
import { SCORING_SERVERS, SERVERS } from '../model-options.ts';
import { withWatch } from './watch.ts';

export function experimentCommands(program: Command): void {
  for (const experiment of experiments) {
    const command = program.command(experiment.name).description(experiment.description);
    withOptions(command, experiment.options);
    const run = withWatch(experiment, command, (options: BatchOptions) => runBatch(experiment, options));
    const models = `Hugging Face ids, folders, or ${experiment.needsScores ? SCORING_SERVERS : SERVERS}`;
    withBatchOptions(command, models).action(run);
  }
}
