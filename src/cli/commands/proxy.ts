import type { Command } from 'commander';
import { wholeNumber } from '../../core/options.ts';
import { viewOptions } from '../arena.ts';
import { withOptions } from '../flags.ts';
import { withModelOptions, withRemoteOptions } from '../model-options.ts';
import { transcriptOptions } from '../transcript-options.ts';

export function proxy(program: Command): void {
  const command = program
    .command('proxy')
    .description("stand between your agent and its model's API: watch it, record it, and apply a harness")
    .requiredOption('--upstream <url>', 'the base URL that the agent uses today, such as http://127.0.0.1:8080/v1')
    .option('--port <n>', "the agent's base URL becomes http://127.0.0.1:PORT/v1", wholeNumber(0, 65_535), 8787)
    .option('--harness <name or file>', 'such as must-call, abstract, ban or best.yaml (default: change nothing)')
    .option('--out <folder>', 'record every exchange there, for audit, replay, remedy and compare');
  withOptions(command, transcriptOptions, viewOptions);
  withRemoteOptions(withModelOptions(command, 'the model with which p and w score a failure', 'none')).action(
    async (options) => (await import('../proxying.ts')).runProxy(options),
  );
}
