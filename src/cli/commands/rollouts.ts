import type { Command } from 'commander';
import { games } from '../../../games/index.ts';
import { harnesses } from '../../../harnesses/index.ts';
import type { Experiment } from '../../experiments/experiment.ts';
import { type BatchCommand, type BatchOptions, runBatch, withBatchOptions } from '../batch.ts';
import {
  chosenSettings,
  GAME_NAMES,
  type GameOptions,
  HARNESS_NAMES,
  temperatureOption,
  withGameOptions,
} from '../game-options.ts';
import { SERVERS, withRemoteOptions } from '../model-options.ts';
import { list, whole } from '../values.ts';

type Options = Omit<GameOptions, 'game'> &
  BatchOptions & { game?: string[]; harness?: string[]; episodes: number; probabilities?: boolean };

async function plan(options: Options): Promise<Experiment> {
  const settings = await chosenSettings({ ...options, game: undefined });
  const sokobanOnly = settings.format === 'ragen' || settings.level !== undefined;
  return (await import('../../experiments/rollouts/plan.ts')).rollouts({
    settings,
    games: options.game ?? (sokobanOnly ? ['sokoban'] : games.map(({ name }) => name)),
    harnesses: options.harness ?? harnesses.map(({ name }) => name),
    episodes: options.episodes,
    probabilities: options.probabilities,
  });
}

export const rolloutsCommand: BatchCommand<Options> = {
  cacheTokens: 16_384,
  plan,
  define: (command) =>
    withGameOptions(
      command
        .option('--game <names>', `${GAME_NAMES} (default: all)`, list)
        .option('--harness <names>', `${HARNESS_NAMES} (default: all)`, list)
        .option('--episodes <n>', 'seeds for each game and harness', whole(1, 100_000), 10)
        .option(
          '--probabilities',
          "also save every move's probability and each gain, in the episodes played now; slower",
        )
        .addOption(temperatureOption()),
    ),
};

export function rollouts(program: Command): void {
  const command = program.command('rollouts').description('play many episodes under each harness, on the same seeds');
  withRemoteOptions(
    withBatchOptions(rolloutsCommand.define(command), `Hugging Face ids, folders, or ${SERVERS}`),
  ).action(async (options: Options) => runBatch(await plan(options), options, rolloutsCommand.cacheTokens));
}
