/** `--watch`, for an experiment that can show one run on the screen. */
import { type Command, Option } from 'commander';
import { InputError } from '../../core/errors.ts';
import { DEFAULT_MODEL } from '../../core/settings.ts';
import type { Experiment, Watch } from '../../experiments/experiment.ts';
import { defaultEpisode, openArena, printLive, wantsScreen } from '../arena.ts';
import type { BatchOptions } from '../batch.ts';
import { tell } from '../output.ts';

type WatchOptions = BatchOptions & { watch?: boolean; save?: string };
type CommandAction = (options: WatchOptions) => Promise<void>;

async function show(watch: Watch, options: WatchOptions): Promise<void> {
  const start = await watch.prepare({ ...options }, tell);
  const name = options.model ?? DEFAULT_MODEL;
  if (wantsScreen(options))
    await openArena(options, { ...defaultEpisode, models: [name] }, (session) =>
      session.watch([name], ([model], signal) => start(model, signal), options.save),
    );
  await printLive([name], ([model]) => start(model), options);
}

/** Adds the flags, and gives the command's action. */
export function withWatch({ watch }: Experiment, command: Command, runBatch: CommandAction): CommandAction {
  if (!watch) return runBatch;
  command
    .addOption(
      new Option('--watch', watch.help).conflicts(['out', 'dryRun', 'csv', 'latex', 'html', 'shard', ...watch.ignores]),
    )
    .option('--save <file>', 'with --watch: also write the run to this file');
  return (options) => {
    if (options.watch) return show(watch, options);
    if (options.save) throw new InputError('--save goes with --watch.');
    return runBatch(options);
  };
}
